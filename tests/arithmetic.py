"""Reads back the lines that Step through prints, and does its sums."""

import math
import re

import numpy as np

NUMBER = re.compile(r"\d+\.?\d*")
FUNCTIONS = {
    "relu": lambda x: max(x, 0),
    "elu": lambda x: x if x > 0 else math.expm1(x),
    "LeakyReLU": lambda x: max(x, 0.2 * x),
    "tanh": math.tanh,
    "exp": math.exp,
    "sqrt": math.sqrt,
}
TO_PYTHON = str.maketrans({"×": "*", "−": "-", "√": "sqrt"})


def sides(line):
    """The numeric sides of a line, as Python."""
    _symbol, *written = re.sub(r"<small>.*?</small>|<.*?>", "", str(line)).split("=")
    return [side.translate(TO_PYTHON).strip() for side in written]


def value(side):
    return np.array(eval(side, {"__builtins__": {}, **FUNCTIONS}), dtype=float)


def rounding(side):
    """How far the rounding of the printed numbers can move a side."""
    exact, total = value(side), 0
    for found in NUMBER.finditer(side):
        number = float(found[0])
        half_a_unit = 5e-4 if number >= 0.1 else 5e-5 if number >= 0.01 else 5e-6
        total += abs(value(f"{side[: found.start()]}{number + half_a_unit}{side[found.end() :]}") - exact)
    return total


def adds_up(line):
    *workings, result = sides(line)
    return all(
        abs(value(side) - value(result)) <= 1.1 * (rounding(side) + rounding(result)) + 1e-6
        for side in workings
    )
