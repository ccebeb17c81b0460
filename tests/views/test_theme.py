from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plotly.colors import hex_to_rgb

from slgat_core.figures import theme

# How linear RGB looks without red or without green cones (Machado, Oliveira and Fernandes, 2009).
VISION = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])  # white is 1
FAMILIES = {
    "classes": theme.CLASS_COLOURS[:7],
    "weights": (theme.LESS, theme.EVEN, theme.MORE),
    "right and wrong": (theme.RIGHT, theme.WRONG),
    "models": theme.model_colours(["slgat", "gcn", "gat", "slgat-plus"]),
}


def distance(first, second, vision="usual"):
    """In CIELAB, where about 2 can just be seen."""
    linear = (np.array([hex_to_rgb(first), hex_to_rgb(second)]) / 255) ** 2.2
    x, y, z = np.cbrt(TO_XYZ @ np.clip(VISION[vision] @ linear.T, 0, 1))
    return np.linalg.norm(np.diff([116 * y, 500 * (x - y), 200 * (y - z)]))


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_familys_colours_stay_apart_for_colour_blind_readers(family, vision):
    assert min((distance(*pair, vision), pair) for pair in combinations(FAMILIES[family], 2))[0] > 15


def test_no_colour_is_like_one_of_another_family():
    for first, second in combinations(FAMILIES.values(), 2):
        assert min((distance(*pair), pair) for pair in product(first, second))[0] > 20


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(["Machine learning ", "a", "b", "x" * 30]), max_size=5).map("".join))
)
def test_names_that_differ_get_short_labels_that_differ(names):
    labels = theme.labels(names)
    assert len(set(labels)) == len(set(names))
    assert all(len(label) <= 30 for label in labels)


def test_a_label_shows_where_its_name_differs():
    names = ["Computer science and engineering: theory", "Computer science and engineering: systems"]
    assert theme.labels(names) == ["Computer…theory", "Computer…systems"]


def test_wrapped_panels_keep_their_height_and_do_not_overlap():
    def plots(columns):
        layout = theme.figure([], 300, **theme.panels("abc", {}, {}, columns=columns)).layout
        tall = layout.height - layout.margin.t - layout.margin.b
        return np.array([layout[name].domain for name in ("yaxis", "yaxis2", "yaxis3")]) * tall

    assert np.diff(plots(1)) == pytest.approx(np.diff(plots(None)), abs=1)
    assert (plots(1)[1:, 1] < plots(1)[:-1, 0]).all()
