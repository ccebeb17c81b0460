"""The checker of overlapping and clipped text finds what it should, and no more."""

import pytest

from benchmarks import layout

pytestmark = pytest.mark.browser
SVG = '<svg width="200" height="100" font-size="16">{}</svg>'
TURNED = '<text transform="translate({} 90) rotate(-45)">a long label</text>'
CLIPPED = '<clipPath id="c"><rect width="40" height="99"/></clipPath><g clip-path="url(#c)">{}</g>'
FAULTY = {
    SVG.format('<text x="5" y="20">one</text><text x="15" y="24">two</text>'): "“one” overlaps “two”",
    SVG.format('<text x="180" y="20">too far</text>'): "“too far” is cut off",
    SVG.format(CLIPPED.format('<text y="20">a wide label</text>')): "“a wide label” is cut off",
    SVG.format(TURNED.format(10) + TURNED.format(15)): "“a long label” overlaps “a long label”",
    '<p style="width: 30px; overflow: hidden; text-overflow: ellipsis">Pause</p>': "“Pause” is cut off",
    '<p style="line-height: 4px; width: 9px"><b>one</b> <b>two</b></p>': "“one” overlaps “two”",
    '<div><template shadowrootmode="open">' + SVG.format("<text>up</text>"): "“up” is cut off",
}
FINE = [
    SVG.format(TURNED.format(10) + TURNED.format(40)),  # their upright boxes do overlap
    '<p style="width: 90px">A sentence that wraps over <b>several</b> lines.</p>',
    '<p style="width: 30px; overflow: auto">Scrollable</p>',
    '<p>one</p><p style="margin-top: -2em; opacity: 0">two</p>',
]


def test_it_finds_each_kind_of_fault_and_passes_good_pages(page):
    page.wait_for_timeout = lambda _: None  # nothing moves here
    for html in [*FAULTY, *FINE]:
        page.set_content(html)
        assert layout.faults(page) == ([FAULTY[html]] if html in FAULTY else []), html
