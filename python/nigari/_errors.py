"""Why a request has no answer. A mistake in a configuration is none of these: it is a diagnostic in the result."""

from typing import Any

from ._results import Diagnostic


class Error(Exception):
    """`code` is the name of the cause, as the protocol has it, or `closed`."""

    def __init__(self, message: str, code: str = "closed", diagnostics: list[Diagnostic] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.diagnostics = diagnostics or []


class ClosedError(Error):
    """The engine has been closed, its process has ended, or this process is a fork of the one that made it."""


class CancelledError(Error):
    """The evaluation was cancelled or closed."""


class CycleError(Error):
    """The answer waits for the callback that asked the question."""


class NotFoundError(Error, LookupError):
    """The configuration has no such thing."""


class IncompleteError(Error):
    """The answer lies in a part of the configuration that could not be read."""


class InputError(Error, ValueError):
    """An option or an argument is wrong, or a file that one names."""


_CLASSES: dict[str, type[Error]] = {
    "closed": ClosedError,
    "cancelled": CancelledError,
    "unknown_handle": CancelledError,
    "cycle": CycleError,
    "not_found": NotFoundError,
    "incomplete": IncompleteError,
    "invalid_params": InputError,
    "invalid_input": InputError,
}


def from_wire(error: dict[str, Any]) -> Error:
    name, diagnostics = error["data"]["name"], error["data"].get("diagnostics", [])
    return _CLASSES.get(name, Error)(error["message"], name, [Diagnostic(it) for it in diagnostics])
