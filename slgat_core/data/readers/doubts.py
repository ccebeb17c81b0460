"""Columns whose reading is not guessed: data in a form that makes no feature, or perhaps only a drawing."""

from slgat_core.data.readers import cells, conventions
from slgat_core.data.readers.choices import UnclearError
from slgat_core.data.readers.fields import Field
from slgat_core.data.readers.wording import quoted_list

DATA_OR_DRAWING = {"Only where it is drawn": "ignored", "They are data": "number"}


def ask_about(columns: list[Field]) -> None:
    """Raises the first question about `columns`, whose roles were guessed from their values, if any."""
    features = [column for column in columns if column.role in ("number", "category", "text", "list")]
    if {column.plain_name for column in features} - {"z"} == {"x", "y"} and conventions.is_network(
        features[0].file
    ):
        raise UnclearError(
            f"The only features in {features[0].file} are x and y. "
            "Are they data, or only where a node is drawn?",
            {
                words: {"roles": {column.key: role for column in features}}
                for words, role in DATA_OR_DRAWING.items()
            },
        )
    if doubtful := [column for column in columns if _looks_like_other_data(column)]:
        examples = quoted_list([text for column in doubtful for text in column.samples()[:2]], 4)
        raise UnclearError(
            f"{quoted_list([column.name for column in doubtful])} in {doubtful[0].file} looks like data, "
            f"such as {examples}, but is not plain numbers, a few categories or text. How should it be read?",
            answers_about(doubtful),
        )


def _looks_like_other_data(column: Field) -> bool:
    """Numbers with units, remarks or in an unknown spelling, dates, or a category with very many values."""
    if column.kinds < 2 or not (
        column.role == "ignored" or (column.role == "category" and column.kinds > 10)
    ):
        return False
    texts = column.distinct
    is_code = texts.str.fullmatch(r"(?i)[\da-f-]{16,}|\S+@\S+").all()
    begins_with_number = texts.str.match(r"(?i)[^\w]{0,3}\d|(usd|eur|gbp|chf|kr|rs|r\$|ca)\W+\d").mean() > 0.5
    if column.role == "category":
        return cells.are_numbers(texts).mean() > 0.5
    return not is_code and (begins_with_number or not column.is_mostly_distinct)


def answers_about(columns: list[Field]) -> dict[str, dict]:
    """The answers to a question about how to read `columns`."""
    ways = {"Leave it out": "ignored", "As categories": "category", "As words": "text"}
    if all(column.distinct.str.contains(r"\d").any() for column in columns):
        ways = {"As numbers, from the first in each cell": "number"} | ways
    return {words: {"roles": {column.key: role for column in columns}} for words, role in ways.items()}
