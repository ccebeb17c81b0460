"""Every speed benchmark, one after another. `python -m benchmarks`"""

from benchmarks import clicks, commands, export, many_runs, newcomer, stand_ins, training

for benchmark in (training, stand_ins, many_runs, commands, export, newcomer, clicks):
    benchmark.main()
