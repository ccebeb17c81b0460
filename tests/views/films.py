"""Reads a film back from its markup, as the browser does."""

import json
from base64 import b64decode

import numpy as np

from tests.drawings import parsed

ARRAYS = ("nodes", "positions", "classes", "strengths", "marks", "truth", "labelled", "edges")


def film_data(markup):
    data = json.loads(parsed(str(markup)).find("graph-film")["data-film"])
    data |= {name: np.frombuffer(b64decode(data[name][1]), f"<u{data[name][0]}") for name in ARRAYS}
    count = len(data["nodes"])
    data |= {name: data[name].reshape(-1, count) for name in ("classes", "strengths", "marks")}
    return data | {"positions": data["positions"].reshape(-1, count, 2).astype(float)}
