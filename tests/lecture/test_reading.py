"""From a lecture's Markdown to the runs that it needs, and to an article. Nothing is trained here."""

import pytest
from bs4 import BeautifulSoup
from markupsafe import Markup

from slgat_core.errors import InputError
from slgat_core.experiments.lessons import FIRST_LESSON, SEEDS
from slgat_core.exports.site import article, offers
from slgat_core.lecture.reading import LECTURE, read
from slgat_core.links import tabs
from slgat_core.runs.spec import RunSpec
from slgat_core.runs.store import Store
from slgat_core.views import registry

A, B = "http://localhost:8501/data?graph=karate", "/pseudo-labels?graph=karate"


@pytest.fixture
def lecture(tmp_path):
    def written(text):
        (tmp_path / "mine.md").write_text(text, encoding="utf-8")
        return read(tmp_path / "mine.md", Store())

    return written


@pytest.fixture
def page(lecture):
    def written(text):
        mine, figure = lecture(text), Markup("<figure>{} {}</figure>")
        made = article.write(mine.tokens, mine.links, lambda url, number, title: figure.format(number, title))
        return made, BeautifulSoup(made.body, "html.parser")

    return written


def test_the_lecture_names_kinds_of_node_since_runs_differ_between_machines():
    links = read(LECTURE, Store()).links.values()
    assert len(links) >= 10
    assert {link.state.spec.graph for link in links if link.state.node} <= {"pencil"}


def test_a_link_needs_the_runs_that_its_page_shows(lecture):
    karate = RunSpec.of("karate", tau=0.5)
    assert lecture(f"[a]({B}&tau=0.5)").trains == [karate]
    ladder = lecture("[a](/attention?graph=label-lesson) [b](/)")
    assert (ladder.trains, len(ladder.compares)) == (FIRST_LESSON, len(FIRST_LESSON) * (SEEDS - 1))
    panels = lecture(
        "[a](https://lab.example.org/lab/embeddings?graph=karate&panels=slgat:attention=uniform)"
    )
    assert RunSpec.of("karate", attention="uniform") in panels.trains
    compared = lecture("[a](/compare?graph=karate&models=gcn,gat&seeds=2)")
    assert compared.trains == []
    assert set(compared.compares) == {
        RunSpec.of("karate", model=model, seed=seed) for model in ("gcn", "gat") for seed in (0, 1)
    }


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        ("[a](/atention?graph=karate)", "No page with figures is called 'atention'"),
        ("[a](/attention?graph=karate&view=lader)", "no view 'lader'. It has ladder"),
        ("[a](/step-through?graph=karate&view=scor)", "no view 'scor'.* score"),
        ("[a](/attention?graph=karate#film)", "After the #.*ladder"),
        ("[a](/data?graph=karate&view=own)", "has no figure"),
        ("[a](/data?graph=karat)", "karat"),
        ("[a](/data?graph=karate&tau=-1)", "τ|tau"),
        ("[a](/data?graph=karate&find=odd)", "The finder knows"),
        ("[a](/compare?graph=karate&seeds=0)", "Seeds must be"),
        (r"$\frak{1}{2} \nosuch$", r"\\\w+ is not known"),
        (r"$\left( a$", "cannot be read"),
        ("![a](https://example.org/a.png)", "asks no other server"),
        ("![a](absent.png)", "There is no image"),
        ("![a](mine.md)", "must end in .png"),
    ],
)
def test_a_mistake_names_its_line_before_anything_is_trained(lecture, mistake, said):
    with pytest.raises(InputError, match=f"mine.md, line 4: .*({said})"):
        lecture(f"# Title\n\nSee [this]({A}),\nand {mistake}.")
    assert Store().runs() == []


def test_a_file_that_is_no_lecture_is_refused(lecture, tmp_path):
    with pytest.raises(InputError, match="has no link to the app"):
        lecture("[a](https://example.org/data)")
    (tmp_path / "word.md").write_bytes("é".encode("utf-16"))
    with pytest.raises(InputError, match="not UTF-8"):
        read(tmp_path / "word.md", Store())
    with pytest.raises(InputError, match="There is no lecture"):
        read(tmp_path / "absent.md", Store())


def test_a_figure_stands_in_place_of_its_link_or_after_the_item_that_mentions_it(page):
    made, body = page(
        f"# T\n\nIn short.\n\n## One\n\n1. See [the film]({B}) and [the graph]({A}).\n1. Then.\n1. Last.\n\n"
        f"## One\n\n[The *graph*]({A})"
    )
    assert (made.title, made.summary, list(made.sections)) == ("T", "In short.", ["one", "section-one"])
    assert [part.name for part in body.find_all(recursive=False)] == [
        "h2",
        "ol",
        "figure",
        "ol",
        "h2",
        "figure",
    ]
    assert [figure.text for figure in body("figure")] == ["1 the film", "2 The graph"]
    assert [link["href"] for link in body("a")] == ["#figure-1", "#figure-2"]
    assert body("ol")[1]["start"] == "2" and len(body("ol")[1]("li")) == 2


def test_prose_holds_equations_but_no_markup_and_no_notes_for_the_lecturer(page):
    _, body = page(
        f"[a]({A})\n\n<!-- 5 minutes\n\nin secret -->\n\nIt costs $5 or $6 <!-- secret --> <img src=x>.\n\n"
        "<script>a</script>\n\n$$\\alpha_{ij} < \\text{<img>}$$"
    )
    assert "secret" not in str(body) and not body("img") + body("script")
    assert "It costs $5 or $6  <img src=x>." in body.text
    assert (body.math["display"], body.math.msub.text, body.math.mtext.text) == ("block", "αij", "<img>")


def test_the_tabs_and_the_sites_controls_name_views_that_exist():
    in_tabs = {kind for page in tabs.PAGES.values() for tab in page.values() for kind in tab.views}
    assert in_tabs - registry.entries().keys() == {"break-it"}
    assert offers.OFFERED.keys() <= in_tabs
