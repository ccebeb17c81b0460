"""Columns whose reading is not guessed: data in a form that makes no feature, or perhaps only a drawing."""

from slgat_core.data.readers import cells, conventions
from slgat_core.data.readers.choices import UnclearError
from slgat_core.data.readers.fields import Field
from slgat_core.data.readers.wording import quoted_list

CODE = r"(?i)[\da-f-]{16,}|\S+@\S+|\w+://\S+|10\.\d{4,}/\S+|(\d+\.){3}\d+"  # a hash, an address or a DOI
AMOUNT = r"(?i)[^\w]{0,3}\d|(usd|eur|gbp|chf|kr|rs|r\$|ca)\W+\d|\D*\d+[.,]\d+\D*$|\{.*:\s*-?\d"


def ask_about(columns: list[Field]) -> None:
    """Raises the first question about `columns`, whose roles were guessed from their values, if any."""
    features = [column for column in columns if column.role in ("number", "category", "text", "list")]
    drawn = [column for column in features if column.plain_name in conventions.DRAWING]
    names = {column.plain_name for column in drawn}
    is_layout = {"x", "y"} <= names and drawn == features and conventions.is_network(drawn[0].file)
    if is_layout or conventions.is_drawn(names):
        raise UnclearError(
            f"Are {quoted_list([column.name for column in drawn], 8)} in {drawn[0].file} data, "
            "or only how a node is drawn?",
            {
                "Only how it is drawn": {"roles": {column.key: "ignored" for column in drawn}},
                "They are data": {"roles": {column.key: column.role for column in drawn}},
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
    if column.role not in ("ignored", "category", "text") or column.kinds < (
        2 if column.role == "ignored" else 11
    ):
        return False
    texts = column.distinct
    if column.role == "category":
        return cells.are_numbers(texts).mean() > 0.5
    are_amounts = texts.str.match(AMOUNT).mean() > 0.5
    if column.role == "text":  # the same few words around each number
        return are_amounts and texts.str.replace(r"[-+\d.,]", "", regex=True).nunique() <= 3
    return not texts.str.fullmatch(CODE).all() and (are_amounts or not column.is_mostly_distinct)


def answers_about(columns: list[Field]) -> dict[str, dict]:
    """The answers to a question about how to read `columns`."""
    ways = {"Leave it out": "ignored", "As categories": "category", "As words": "text"}
    if all(column.distinct.str.contains(r"\d").any() for column in columns):
        ways = {"As numbers, from the first in each cell": "number"} | ways
    return {words: {"roles": {column.key: role for column in columns}} for words, role in ways.items()}
