"""slgat prepare and slgat publish"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slgat_core.cli import batch, options

LectureFile = Annotated[
    Path | None,
    Option(metavar="FILE.md", help="A lecture of your own: prose, and links to the app."),
]


def prepare(lecture: LectureFile = None) -> None:
    """Train and project everything that the lecture shows, so that nothing waits in class."""
    from slgat_core.jobs import prepare as jobs
    from slgat_core.lecture.reading import LECTURE, read
    from slgat_core.runs.store import Store

    store = Store()
    needs = read(lecture or LECTURE, store)
    with options.progress_bar("Preparing the lecture") as progress:
        jobs.prepare(store, needs.trains, needs.compares, progress)
    print(f"Ready: {len(needs.trains)} runs with their pictures, and {len(needs.compares)} for comparisons.")


def publish(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where the site goes.")],
    lecture: LectureFile = None,
    run: Annotated[
        str | None,
        Option("--run", metavar="RUN", help="Write about this run: its id, or the start of it."),
    ] = None,
    overwrite: batch.Overwrite = False,
) -> None:
    """Train what the lecture shows, and write it as a site that needs no Python and no server."""
    from slgat_core.api.runs import open_run
    from slgat_core.exports.site import building
    from slgat_core.jobs import prepare as jobs
    from slgat_core.lecture.reading import LECTURE, ONE_RUN, read
    from slgat_core.runs.store import Store

    store, subject = Store(), None if run is None else open_run(run).record
    building.check_folder(folder, overwrite)
    text = read(lecture or (ONE_RUN if subject else LECTURE), store, subject)
    for title in text.own_graphs(store):
        print(
            f"The site will hold data from your graph “{title}”: the ids, names, classes and edges of its "
            "nodes, and the names and some values of its features. Share it only as you would that data.",
            file=sys.stderr,
            flush=True,
        )
    with options.progress_bar("Training") as progress:
        jobs.prepare(store, text.trains, text.compares, progress, with_pictures=False)
    with options.progress_bar("Computing the figures") as progress:
        site = building.build(text, store, progress)
    building.save(site, folder, overwrite)
    print(f"{folder / building.INDEX}: {len(site)} files, {sum(map(len, site.values())) / 1e6:.1f} MB")
