"""Turns a mistake in a user's code into one message, with the user's own line and a plain cause."""

import inspect
import linecache
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from slgat_core.errors import InputError
from slgat_core.models.own.origin import is_users_file

Line = tuple[str, int]  # a file, and the number of a line in it
_MODELS = str(Path(__file__).parents[1])


class Mistake(InputError):
    """Something is wrong in a user's model or score."""

    @classmethod
    def at(cls, title: str, line: Line | None, cause: str) -> "Mistake":
        """`title` names the model, `line` is the user's, and `cause` says what is wrong there."""
        if line is None:
            return cls(f"{title}: {cause}")
        file, number = line
        where = Path(file).name if Path(file).is_file() else "its cell"
        text = linecache.getline(file, number).strip()
        return cls(f"{title}, line {number} of {where}{f' (`{text}`)' if text else ''}: {cause}")


@contextmanager
def explained(title: str) -> Iterator[None]:
    """An exception inside this block becomes a Mistake, at the last line of the user's that it passed."""
    try:
        yield
    except (Mistake, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        lines = [
            (frame.f_code.co_filename, number) for frame, number in traceback.walk_tb(error.__traceback__)
        ]
        text = str(error)
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            lines, text = [(error.filename, error.lineno)], error.msg
        line = next((line for line in reversed(lines) if is_users_file(line[0])), None)
        raise Mistake.at(title, line, f"{type(error).__name__}: {text}") from error


def checked_call(
    title: str, code: Any, arguments: tuple[Tensor, ...], shape: tuple[int, ...], of: str
) -> Tensor:
    """Calls the user's `code`, and checks that it gives numbers of this `shape`, which `of` says in words."""
    with explained(title):
        output = code(*arguments)
    if not isinstance(output, Tensor) or output.shape != shape or not output.is_floating_point():
        got = f"a {type(output).__name__}"
        if isinstance(output, Tensor):
            got = f"shape {list(output.shape)}" if output.is_floating_point() else "whole numbers"
        cause = f"it must return a tensor of shape {list(shape)}, {of}, but it returned {got}."
        raise Mistake.at(title, last_line(code), cause)
    if _is_broken(output):
        weights = code.parameters() if isinstance(code, torch.nn.Module) else ()
        if not all(tensor.isfinite().all() for tensor in (*arguments, *weights)):
            cause = (
                "training made its weights NaN (not a number). Try a lower learning rate, and look for a "
                "root, a logarithm or a division whose input can be 0."
            )
            raise Mistake.at(title, None, cause)
        line = first_line_where(lambda: code(*arguments), _is_broken)
        cause = (
            "this gives NaN (not a number) or infinity. Look for a division by 0, or a root or a logarithm "
        )
        raise Mistake.at(title, line or last_line(code), cause + "of a negative number.")
    return output.float()


def last_line(code: Any) -> Line | None:
    """The last line of a user's function, or of a module's `forward`: as a rule, where it returns."""
    body = getattr(inspect.unwrap(getattr(code, "forward", code)), "__code__", None)
    if body is None or not is_users_file(body.co_filename):
        return None
    return body.co_filename, max(number for *_, number in body.co_lines() if number)


def current_line() -> Line | None:
    """In a hook: the user's line that is running. The line that called this package does not count."""
    stack = (
        (frame.f_code.co_filename, number) for frame, number in traceback.walk_stack(inspect.currentframe())
    )
    outside_the_hook = dropwhile(lambda line: line[0].startswith(_MODELS), stack)
    inside_the_model = takewhile(lambda line: not line[0].startswith(_MODELS), outside_the_hook)
    return next((line for line in inside_the_model if is_users_file(line[0])), None)


def first_line_where(call: Callable[[], Any], is_wrong: Callable[[Any], bool]) -> Line | None:
    """Makes `call` again, and gives the user's first line with a tensor operation whose result `is_wrong`."""
    found: list[Line] = []

    def look(result: Any) -> None:
        if not found and is_wrong(result) and (line := current_line()):
            found.append(line)

    with suppress(Exception, SystemExit), AfterEachOperation(look):
        call()
    return next(iter(found), None)


class AfterEachOperation(TorchFunctionMode):
    """Inside this block, `look` is given the result of every tensor operation."""

    def __init__(self, look: Callable[[Any], None]) -> None:
        super().__init__()
        self.look = look

    def __torch_function__(self, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = operation(*args, **(kwargs or {}))
        self.look(result)
        return result


def _is_broken(result: Any) -> bool:
    """NaN or +∞. A score of −∞ is how a neighbour is shut out."""
    dense = isinstance(result, Tensor) and result.is_floating_point() and result.layout == torch.strided
    return dense and result.numel() > 0 and not result.detach().max() < torch.inf
