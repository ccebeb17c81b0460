"""What a page does when a film is paused or clicked."""

from collections.abc import Callable

from slgat_ui import linked, url_state
from slgat_ui.sidebar import Selection


def on_pick(selection: Selection) -> Callable[[str, str], None]:
    """An `on_pick` for a film of `selection`. It moves the page to the frame that the film has stopped at."""

    def picked(name: str, value: str) -> None:
        iteration, _, choice = value.partition(" ")
        if name == "at" or int(iteration) != selection.checkpoint:
            url_state.move(at=iteration)
        if name == "node":
            selection.go_to([choice])
        elif name == "fate":
            linked.put({"fate": choice})

    return picked
