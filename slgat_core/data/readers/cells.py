"""Cells are kept as text, so that 007 stays 007. This is how text becomes numbers, and how it is ordered."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import pandas as pd

GAPS = ["", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "?", "-", "–", "—", ".", "missing"]
GAPS += ["<na>", "--", "\\n", "nil", "unknown"]
GAPS += ["#div/0!", "#value!", "#num!", "#ref!", "#name?"]  # a spreadsheet's errors
_GROUPED = r"[+-]?(\d*|[1-9]\d{0,2}(\%s\d{2,3})*\%s\d{3})(\%s\d*)?([eE][+-]?\d+)?"
_SPELLINGS = {".": _GROUPED % (",", ",", "."), ",": _GROUPED % (".", ".", ",")}
_MAY_BE_NUMBER = re.compile(r"(?i)^\W*(\d|true|false|inf)")
_DECORATION = "[ '’%$€£]"


def as_text(values: Iterable) -> pd.Series:
    """Typed values as a person would write them: 1.0 is 1, and nothing is an empty cell."""
    series = pd.Series(values).reset_index(drop=True)
    if series.dtype.kind == "f" and ((series.dropna() % 1 == 0) & (series.dropna().abs() < 1e16)).all():
        series = series.astype("Int64")
    if series.dtype == object or series.dtype.kind == "f" or series.dtype == "category":
        return pd.Series([_written(value) for value in series.tolist()], dtype=str)
    return series.astype(str).where(series.notna(), "").str.strip()


def _written(value: object) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(float(value)) < 1e16:
        return str(int(value))
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def whole_numbers(texts: pd.Index) -> pd.Index:
    """`texts` with 3.0, 3,0 and 3e+00 written as 3. All else stays as it is, 007 too."""
    is_float = texts.str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.0*|,00?|(\.\d+)?[eE]\+?(0?\d|1[0-4]))")
    if not is_float.any():
        return texts
    written = texts.to_numpy(dtype=object, copy=True)
    for place in np.flatnonzero(is_float):
        number = Decimal(written[place].replace(",", "."))
        written[place] = str(int(number)) if number == int(number) else written[place]
    return pd.Index(written, dtype=str)


def are_integers(texts: pd.Index) -> bool:
    """Whether all `texts` are whole numbers with no leading zero."""
    return bool(texts.str.fullmatch(r"0|-?[1-9]\d{0,17}").all())


def first_numbers(texts: pd.Series) -> pd.Series:
    """The number in each of `texts` without its unit or remark, as in 12 kg. A date is its day's number."""
    dates = pd.to_datetime(
        texts.where(texts.str.match(r"\d{4}-\d\d-\d\d")), format="ISO8601", errors="coerce", utc=True
    )
    days = as_text((dates - pd.Timestamp(0, tz="UTC")).dt.days)
    return days.where(
        dates.notna(), texts.str.extract(r"([-−–]?[.,]?\d(?:[\d.,]*\d)?(?:[eE][-+]?\d+)?)")[0].fillna("")
    )


def plain_numbers(texts: pd.Index) -> np.ndarray:
    """Numbers as a program writes them; NaN for all else."""
    return np.array(pd.to_numeric(texts, errors="coerce"), dtype=float)


def numbers_by_mark(texts: pd.Index) -> dict[str, np.ndarray]:
    """Numbers as people write them ($1,234.50 or 1.234,5 %), read once with each decimal mark."""
    if not any(map(_MAY_BE_NUMBER.search, texts.tolist())):
        return {mark: np.full(len(texts), np.nan) for mark in ".,"}
    bare = texts.str.normalize("NFKC")
    is_list = bare.str.contains(r"\d (?:\d\d?\b|\d{4})|, |[.,]\d+ \d+[.,]")  # 1 2 3, but not 1 234
    bare = bare.where(~is_list, "")
    bare = bare.str.replace(_DECORATION, "", regex=True).str.replace("[−–]", "-", regex=True)
    bare = bare.str.replace(r"^\((.*)\)$|^(.+)-$", r"-\1\2", regex=True).str.lower()  # as accountants do
    bare = bare.where(bare != "true", "1").where(bare != "false", "0")
    readings = {}
    for mark, separator in (".", ","), (",", "."):
        fitting = bare.where(bare.str.fullmatch(_SPELLINGS[mark] + "|[+-]?inf(inity)?"), "")
        readings[mark] = plain_numbers(fitting.str.replace(separator, "").str.replace(mark, "."))
    return readings


def evident_mark(readings: dict[str, np.ndarray]) -> str | None:
    """The decimal mark, if some numbers can be read only with it and none only with the other."""
    point, comma = ~np.isnan(readings["."]), ~np.isnan(readings[","])
    needs_point, needs_comma = (point & ~comma).any(), (comma & ~point).any()
    return None if needs_point == needs_comma else "." if needs_point else ","


def are_numbers(texts: Iterable[str]) -> np.ndarray:
    """Whether each of `texts` is a number, in any spelling."""
    index = pd.Index(list(texts), dtype=str)
    found = ~np.isnan(plain_numbers(index))
    found[~found] = ~np.isnan(np.fmax(*numbers_by_mark(index[~found]).values()))
    return found


def union(indexes: list[pd.Index]) -> pd.Index:
    """The different texts in all of `indexes`."""
    return pd.Index([], dtype=str).append(indexes).unique()


def among(texts: pd.Index, others: pd.Index) -> np.ndarray:
    """As `texts.isin(others)`, which is slow for many strings."""
    return others.unique().get_indexer(texts) >= 0


def loosely(text: str) -> str:
    """The same for any letter case, Unicode form or closing full stop. A and a stay apart."""
    return (
        " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
        if len(text) > 1
        else text
    )


def in_order(texts: Iterable[str]) -> pd.Index:
    """The distinct texts: numbers by value, then words, with n2 before n10."""
    distinct = pd.Index(texts, dtype=str).unique().sort_values()
    numbers = plain_numbers(distinct)
    numeric = np.isfinite(numbers)
    words = sorted(distinct[~numeric].tolist(), key=_natural_key)
    return distinct[numeric][np.argsort(numbers[numeric], kind="stable")].append(pd.Index(words, dtype=str))


def _natural_key(text: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())
