"""The tables of an experiment as Markdown, LaTeX and CSV."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from tabulate import tabulate

from slgat_core.analysis.measures import RECALL, measures
from slgat_core.analysis.statistics import Estimate
from slgat_core.data.dataset import DataSpec
from slgat_core.experiments.experiment import Cell, Gap, ResultTable
from slgat_core.experiments.results import Results
from slgat_core.exports.formulas import defused
from slgat_core.models.settings import Settings
from slgat_core.runs.record import Run
from slgat_core.runs.spec import settings_of

_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "\n": " "},
        **{"±": r"$\pm$", "×": r"$\times$", "τ": r"$\tau$", "λ": r"$\lambda$", "−": "$-$", "–": "--"},
    }
)
# In points: a line of LaTeX's article class, a character of small type, and the space around a column.
LINE, CHARACTER, PADDING = 345, 4.8, 12
SHORT_CELL = 18  # characters: a number with its interval never wraps


def as_files(name: str, tables: Sequence[ResultTable], results: Results) -> dict[str, str]:
    """The text of each file of `tables` and `results`, by its file name, which starts with `name`."""
    return {
        f"{name}.md": as_markdown(tables),
        f"{name}.tex": as_latex(tables),
        f"{name}.csv": as_csv(tables),
        f"{name}-runs.csv": runs_as_csv(results),
    }


def as_markdown(tables: Sequence[ResultTable]) -> str:
    """`tables`, each with its title and notes."""

    def escape(text: str) -> str:
        return re.sub(r"([\\`*|<\[\]$])", r"\\\1", text).replace("\n", " ")

    def one(table: ResultTable) -> str:
        rows = [{escape(name): escape(cell) for name, cell in row.items()} for row in table.as_text()]
        grid = tabulate(rows, "keys", "github", disable_numparse=True)
        return "\n\n".join([f"### {escape(table.title)}", grid, escape(" ".join(table.notes))])

    return "\n\n".join(map(one, tables)) + "\n"


def as_latex(tables: Sequence[ResultTable]) -> str:
    """`tables` as LaTeX that needs no package."""

    def escape(text: str) -> str:
        return re.sub(r"(?<!\S)-(?=\d)", "−", text).translate(_LATEX)  # a line can break after a hyphen

    def one(table: ResultTable) -> str:
        rows = table.as_text()
        lines = [list(rows[0]), *(list(row.values()) for row in rows)]
        shares = _wrapping([max(map(len, column)) for column in zip(*lines, strict=True)])
        columns = "".join(rf"p{{{share:.2f}\linewidth}}" if share else "l" for share in shares)
        starts = [r"\raggedright " if share else "" for share in shares]
        header, *body = (
            " & ".join(start + escape(cell) for start, cell in zip(starts, cells, strict=True))
            + r" \tabularnewline"
            for cells in lines
        )
        caption = escape(" ".join([f"{table.title}.", *table.notes]))
        opening = [r"\begin{table}", r"\centering\small", rf"\caption{{{caption}}}", r"\smallskip"]
        grid = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *body, r"\hline"]
        return "\n".join([*opening, *grid, r"\end{tabular}", r"\end{table}"])

    return "\n\n".join(map(one, tables)) + "\n"


def _wrapping(lengths: Sequence[int]) -> list[float]:
    """In a table that is too wide, each long column's share of the line. Zero for one that does not wrap."""
    room: float = LINE - PADDING * len(lengths)
    if CHARACTER * sum(lengths) <= room:
        return [0] * len(lengths)
    room -= CHARACTER * sum(length for length in lengths if length <= SHORT_CELL)
    weights = [length**0.5 if length > SHORT_CELL else 0 for length in lengths]
    return [weight and max(room / LINE * weight / sum(weights), 0.15) for weight in weights]


def as_csv(tables: Sequence[ResultTable]) -> str:
    """A line for each cell of `tables`, with the data, seeds and settings behind it. Scores are fractions."""

    def parts(cell: Cell) -> dict[str, object]:
        value = cell.estimate if isinstance(cell, Gap) else cell
        low, high = (isinstance(value, Estimate) and value.interval) or (None, None)
        return {"value": value.mean if isinstance(value, Estimate) else value, "low": low, "high": high}

    return _csv(
        {"table": table.title, "row": next(iter(row.values())), "column": column, **parts(cell)}
        | dict(table.conditions)
        for table in tables
        for row in table.rows
        for column, cell in list(row.items())[1:]
    )


def runs_as_csv(results: Results) -> str:
    """A line for each run in `results`, finished or failed. It gives every setting of the data, and each
    setting of a model that any of the runs changed."""
    changed = dict.fromkeys(
        [*(name for arm in results for name in arm.base.choices()), *DataSpec.model_fields]
    )
    rows: dict[object, dict[str, object]] = {}  # experiments share runs, and a mean must count each once
    for arm, outcome in results.items():
        foreign = Settings.model_fields.keys() - settings_of(arm.base.model)
        shared = {name: None if name in foreign else getattr(arm.base, name) for name in changed}
        ends = {repeat: _scores(run) for repeat, run in outcome.runs.items()}
        ends |= {repeat: {"failure": cause} for repeat, cause in outcome.failures.items()}
        for repeat, end in ends.items():
            which = {"model": arm.name, "split_seed": repeat.split, "seed": repeat.seed}
            rows[arm.name, arm.spec(repeat)] = shared | which | end
    return _csv(rows.values())


def _scores(run: Run) -> dict[str, object]:
    assert run.summary is not None
    found = measures(run)
    return {
        "run_id": run.id,
        **asdict(run.summary),
        "training_nodes": len(run.dataset.split.train),
        "test_macro_f1": found.macro_f1,
        "test_auc": found.auc,
        **{f"test_{RECALL}{name}": recall for name, recall in found.recall.items()},
    }


def _csv(lines: Iterable[Mapping[str, object]]) -> str:
    rows = [
        {defused(name): defused(cell) if isinstance(cell, str) else cell for name, cell in line.items()}
        for line in lines
    ]
    text = io.StringIO()
    text.write("\ufeff")  # without a byte-order mark, Excel garbles − and τ
    writer = csv.DictWriter(text, dict.fromkeys(name for row in rows for name in row), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
