"""The users' models and scores that this process has been given. Imports no torch.

A spec holds only a name, such as `Net-3fa2b1c4d5e6`: the class's own, then a hash of its code. A name is
looked up here and nowhere else, so no link, upload or row of the store can make a process load code.
"""

import pickle
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

from slgat_core.errors import InputError, MissingCodeError
from slgat_core.models.catalogue import OPTIMISER, SELF_TRAINING
from slgat_core.models.entry import ModelEntry, Weighting

Kind = Literal["model", "score"]
_NAME = re.compile(r"(\w{1,40})-([0-9a-f]{12})", re.ASCII)


@dataclass
class _Plugin:
    kind: Kind
    copy: bytes  # for other processes
    original: Callable[..., Any] | None = None  # in the process that was given it
    editable: bool = False  # in a notebook, a helper or a constant may be changed later

    @cached_property
    def code(self) -> Callable[..., Any]:
        from slgat_core.models.own.snapshot import restore

        return self.original or restore(self.copy)


_plugins: dict[str, _Plugin] = {}


def add(code: Callable[..., Any], kind: Kind, editable: bool = True) -> str:
    """Takes a user's class or function as a "model" or a "score", and gives the name that a spec needs.
    `editable` says whether the user can still change what it uses, as in a notebook."""
    from slgat_core.models.own.snapshot import Snapshot

    try:
        snapshot = Snapshot(code)
        name = f"{_name_in_code(code)}-{snapshot.digest[:12]}"
        _plugins[name] = _Plugin(kind, snapshot.copy(), code, editable)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"{_name_in_code(code)} uses a value that cannot be copied ({error}), so a change to it could "
            "not be noticed. Make that value inside the model."
        ) from error
    return name


def is_name(name: object) -> bool:
    """Whether `name` has the form of one that `add` gives. Its code need not be here."""
    return isinstance(name, str) and _NAME.fullmatch(name) is not None


def loaded(kind: Kind | None = None) -> list[str]:
    """The names of all that this process has, or of one `kind`."""
    return [name for name, plugin in _plugins.items() if kind in (None, plugin.kind)]


def has(name: str) -> bool:
    """Whether the code of this name is here, and is still as it was when it got the name."""
    if name not in _plugins or not _plugins[name].editable:
        return name in _plugins
    from slgat_core.models.own.snapshot import Snapshot

    return Snapshot(_plugins[name].original).digest.startswith(name[-12:])


def require(name: str) -> None:
    """Raises MissingCodeError unless `has(name)`."""
    if not has(name):
        raise MissingCodeError(
            f"This needs the code of {title(name)} as it was when the run was made, and that is not loaded. "
            "Give it to slgat_core.train in Python, or start the app with --plugins and its file."
        )


def code(name: str) -> Callable[..., Any]:
    """The class or function of this name."""
    require(name)
    return _plugins[name].code


def pack(names: Iterable[str] | None = None) -> bytes:
    """The code of these names, or all, for a worker that this process starts or connects to."""
    chosen = _plugins if names is None else names
    return pickle.dumps({name: (_plugins[name].kind, _plugins[name].copy) for name in chosen})


def receive(packed: bytes) -> None:
    """In a worker: takes what `pack` gave. The bytes must come from that process, never from the store."""
    for name, (kind, copy) in pickle.loads(packed).items():
        _plugins.setdefault(name, _Plugin(kind, copy))


def own_name(name: str) -> str:
    """What the user called the class or function: "Net"."""
    return name.rpartition("-")[0]


def title(name: str) -> str:
    """The name for people: "Net (3fa2)". The brackets tell two versions of one class apart."""
    return f"{own_name(name)} ({name[-12:-8]})"


def model_entry(name: str) -> ModelEntry:
    """The entry of a user's model. It comes from the name alone, so a run opens without its code."""
    return ModelEntry(
        title(name),
        "A model of your own, written with PyTorch Geometric.",
        name,
        origin="user",
        settings=(*OPTIMISER, *SELF_TRAINING),
        defaults={"learning_rate": 0.01, "self_training": False},
        is_stock=True,
        weightings={None: Weighting("its own", "the model’s own attention layers", change="your own model")},
    )


def score_entry(slgat: ModelEntry, name: str) -> ModelEntry:
    """SLGAT's entry, with the user's score of this name among its kinds of attention."""
    weighting = Weighting(
        title(name),
        "a score of your own",
        "score(g′ᵢ Wₜ, h′ᵢ, h′ⱼ)",
        r"\mathrm{score}(g'_i W_t, h'_i, h'_j)",
        new_part="score",
        change="your own score",
        uses_labels=True,
    )
    # The built-in scores are no what-ifs here, since their vectors were not trained.
    what_ifs = "soft-labels", "label-off", "uniform", name
    source = "slgat_core.models.own.score:SLGATWithOwnScore"
    return replace(slgat, source=source, weightings={**slgat.weightings, name: weighting}, what_ifs=what_ifs)


def _name_in_code(code: Callable[..., Any]) -> str:
    named = code.func if isinstance(code, partial) else code
    name = getattr(named, "__name__", type(named).__name__).strip("<>")
    return re.sub(r"\W", "_", name, flags=re.ASCII)[:40]
