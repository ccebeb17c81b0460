"""Every speed benchmark, one after another. `python -m benchmarks`"""

from benchmarks import clicks, commands, export, newcomer, training

for benchmark in (training, commands, export, newcomer, clicks):
    benchmark.main()
