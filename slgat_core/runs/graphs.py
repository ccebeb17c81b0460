"""The graphs that one visitor can use: the built-in ones, and their own."""

from slgat_core.data import catalogue
from slgat_core.data.graph import Graph
from slgat_core.errors import InputError
from slgat_core.runs.database import Database
from slgat_core.runs.titles import tidied, unused_title


class Graphs:
    """A graph's name is what a spec asks for it by. Its title is what people see, and no two are the same."""

    def __init__(self, database: Database, visitor: str) -> None:
        self._db, self._visitor = database, visitor

    def own(self) -> dict[str, str]:
        """The titles of this visitor's own graphs by name, the oldest first."""
        rows = self._db.query(
            "SELECT graph, title FROM uploads WHERE visitor = ? ORDER BY rowid", self._visitor
        )
        return {row["graph"]: row["title"] for row in rows}

    def titles(self) -> dict[str, str]:
        """The title of every graph that this visitor can use, by name."""
        return {name: source.title for name, source in catalogue.GRAPHS.items()} | self.own()

    def __contains__(self, name: str) -> bool:
        return name in catalogue.GRAPHS or name in self.own()

    def check(self, name: str) -> None:
        """Raises an InputError unless this visitor can use the graph of this name."""
        if name not in self:
            raise InputError(catalogue.NOT_HERE)

    def add(self, graph: Graph) -> str:
        """Stores a graph as this visitor's own, and returns its name."""
        name = catalogue.keep(graph)  # slow, so not while other writers wait
        with self._db.transaction():
            catalogue.keep(graph)  # in case it was removed as unused in between
            title = unused_title(graph.title, self.own().values())
            self._db.query("INSERT OR IGNORE INTO uploads VALUES (?, ?, ?)", self._visitor, name, title)
        return name

    def rename(self, name: str, title: str) -> None:
        """Gives the own graph `name` a new `title`, numbered if another has it. A blank is ignored."""
        if not (title := tidied(title)):
            return
        with self._db.transaction():
            title = unused_title(title, [other for key, other in self.own().items() if key != name])
            self._db.query(
                "UPDATE uploads SET title = ? WHERE visitor = ? AND graph = ?", title, self._visitor, name
            )

    def remove(self, name: str) -> bool:
        """Takes the own graph `name` off the list, and returns whether it was on it."""
        return self._db.change("DELETE FROM uploads WHERE visitor = ? AND graph = ?", self._visitor, name) > 0
