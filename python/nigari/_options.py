"""The inputs of an evaluation."""

import binascii
import os
import time
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ._callbacks import Callbacks
from ._connection import Message
from ._errors import InputError
from ._evaluation import Part, Questions
from ._lossless import encode
from ._plans import State
from ._results import Phase
from ._values import Value

Path = str | os.PathLike[str]
Limit = Literal[
    "file_size",
    "nesting_depth",
    "module_depth",
    "nodes",
    "value_size",
    "number_digits",
    "iterations",
    "total_memory",
    "total_work",
]


class Options(Callbacks, total=False):
    """The keyword arguments of `plan`, `validate` and `evaluate`. A relative path starts at the working directory."""

    phase: Phase
    variables: Mapping[str, Value]
    """They win over `variable_texts`, which win over `variable_files`."""
    variable_texts: Mapping[str, str]
    """As `--var` takes them."""
    variable_files: Iterable[Path]
    environment: Mapping[str, str]
    """Its `TF_VAR_*`, `TF_WORKSPACE` and `TF_DATA_DIR` count. By default none does: pass `os.environ`."""
    files: Mapping[str, str | bytes]
    """Every file, by path. The disk is then not read."""
    state: Path | bytes | State
    """A state file, its content, or the `next_state` of an apply."""
    refresh: bool
    replace: Iterable[str]
    destroy: bool
    apply: Questions
    """Applies the plan that this evaluation has given: from its state, and by its decisions."""
    partial: bool
    strict: bool
    allow_empty: bool
    allow_undeclared: bool
    hide_by_name: bool
    """Also hides each variable, local and output whose name says that it is secret."""
    record_decisions: bool
    targets: Iterable[str]
    """A plan evaluates only these resources and module calls, and what they read."""
    traced: bool
    """Evaluates it as one side of `Engine.compare`."""
    workspace: str
    data_directory: Path
    working_directory: Path
    home_directory: Path
    clock: float
    """In seconds since 1970; by default, now."""
    confine: Path
    unconfined: bool
    limits: Mapping[Limit, int]
    concurrency: int
    mocks: Iterable[Path] | Mapping[str, str]
    """Files for `--mock`, or their texts by name."""
    pure_data: bool
    schemas: Path
    plugins: Path | bool
    """Runs real providers: those in this mirror, or with True those that `tofu init` installed."""
    fetch: bool


class PlanOptions(Options, total=False):
    include: Iterable[Part]


class DiffOptions(Options, total=False):
    """`partial` is always set, and there are no callbacks and no state."""

    base: str
    """The git revision before the change."""
    head: str
    """A revision to take in place of the work tree."""
    merge_base: bool
    recursive: bool
    before_files: Mapping[str, str | bytes]
    """What `files` were before the change."""
    documents: bool


_AS_THEY_ARE = {"phase", "partial", "strict", "allow_empty", "workspace", "clock", "unconfined", "concurrency"}
_AS_THEY_ARE |= {
    "pure_data",
    "fetch",
    "traced",
    "refresh",
    "destroy",
    "allow_undeclared",
    "hide_by_name",
    "record_decisions",
}
_PATHS = {"data_directory", "working_directory", "home_directory", "confine"}


def to_wire(directory: Path, given: Mapping[str, Any]) -> Message:
    """All but the callbacks. An option that is None is one that is not given."""
    if unknown := given.keys() - Options.__optional_keys__:
        raise TypeError(f"there is no option {min(unknown)!r}")
    given = {name: value for name, value in given.items() if value is not None}
    environment = given.get("environment", {})
    wire: Message = {
        "directory": os.fspath(directory),
        "clock": time.time(),
        "workspace": environment.get("TF_WORKSPACE") or None,
        "data_directory": environment.get("TF_DATA_DIR") or None,
        "limits": dict(given.get("limits", {})),
    }
    if "files" in given:
        wire["files"] = contents(given["files"])
    else:
        wire |= {"working_directory": os.getcwd(), "home_directory": os.path.expanduser("~")}
    wire |= {name: given[name] for name in given.keys() & _AS_THEY_ARE}
    wire |= {name: os.fspath(given[name]) for name in given.keys() & _PATHS}
    if "working_directory" in wire:
        wire["working_directory"] = os.path.abspath(wire["working_directory"])
    wire["variables"] = _variables(given, wire)
    mocks = given.get("mocks", ())
    wire["mocks"] = [{"path": it, "text": mocks[it] if isinstance(mocks, Mapping) else None} for it in texts(mocks)]
    wire |= {name: texts(given.get(name, ())) for name in ("replace", "targets")}
    match given.get("state"):
        case State() as state:
            wire["state"] = state._json
        case bytes() as text:
            wire["state_file"] = {"path": "the state", "text": _text(text)}
        case path if path is not None:
            wire["state_file"] = {"path": os.fspath(path)}
    if "schemas" in given:
        wire["schemas"] = {"path": os.fspath(given["schemas"])}
    if plugins := given.get("plugins"):
        wire["plugins"] = {"mirror": None if plugins is True else os.fspath(plugins)}
    return wire


def diff_to_wire(first: Path, second: Path | None, given: Mapping[str, Any]) -> Message:
    own = {name: value for name, value in given.items() if name not in Options.__optional_keys__}
    if wrong := own.keys() - DiffOptions.__optional_keys__ | given.keys() & Callbacks.__optional_keys__:
        raise TypeError(f"a diff has no option {min(wrong)!r}")
    params = {name: value for name, value in own.items() if value is not None}
    if "before_files" in params:
        params["before_files"] = contents(params["before_files"])
    if second is not None:
        params["before"] = os.fspath(first)
    shared = {name: value for name, value in given.items() if name not in own}
    return params | {"options": to_wire(first if second is None else second, shared)}


def contents(files: Mapping[str, str | bytes]) -> Message:
    return {os.fspath(path): content(it) for path, it in files.items()}


def content(given: str | bytes) -> str | Message:
    return given if isinstance(given, str) else {"base64": binascii.b2a_base64(given, newline=False).decode()}


def _text(state: bytes) -> str:
    try:
        return state.decode()
    except UnicodeDecodeError as error:
        # The error itself holds all of the state.
        raise InputError(f"the state is not UTF-8, at byte {error.start}", "invalid_input") from None


def texts(given: Path | Iterable[Path]) -> list[str]:
    """One path or name is not taken for a sequence of letters."""
    return [os.fspath(given)] if isinstance(given, str | os.PathLike) else [os.fspath(path) for path in given]


def _variables(given: Mapping[str, Any], wire: Message) -> list[Message]:
    # The server takes a variable file from the root module.
    start = wire.get("working_directory") or os.path.relpath(".", wire["directory"])
    inherited = {name: text for name, text in given.get("environment", {}).items() if name.startswith("TF_VAR_")}
    return [
        *({"name": name.removeprefix("TF_VAR_"), "environment": text} for name, text in inherited.items()),
        *({"file": os.path.join(start, path)} for path in texts(given.get("variable_files", ()))),
        *({"name": name, "text": text} for name, text in given.get("variable_texts", {}).items()),
        *({"name": name, "value": encode(value)} for name, value in given.get("variables", {}).items()),
    ]
