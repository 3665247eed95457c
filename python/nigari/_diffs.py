"""What an edit will do. None of it holds a secret."""

import functools
from typing import Literal

from ._record import Record
from ._results import Address, Diagnosed, Diagnostic, Key, Range
from ._values import Value


class PathChange(Record):
    """One argument, or one part of it. On a side that lacks it, its text is None."""

    _shown = ("path_text", "before_text", "after_text")
    path: list[Key | None]
    path_text: str
    before: Value
    """One that holds a secret is unknown."""
    after: Value
    before_text: str | None
    """One line for people, which says how an unknown is made."""
    after_text: str | None
    sensitive: bool
    ignored: bool
    volatile: bool
    """It was not edited, but may differ from one run to the next."""


class Entry(Record):
    _shown = ("address", "status", "changes")
    kind: Literal["instance", "module_call", "output", "provider", "provider_version", "backend"]
    address: str
    resource: Address | None
    previous_address: str | None
    status: Literal["added", "removed", "forgotten", "moved", "changed", "affected"]
    changes: list[PathChange]
    chain: list[str]
    chain_length: int
    range: Range | None


class Hazard(Record):
    """What a reviewer may miss."""

    kind: Literal["missing_move", "shifted_indexes", "protected_removal"]
    addresses: list[str]
    message: str
    moved_block: str | None


class SidedDiagnostic(Diagnostic):
    side: Literal["before", "after", "both"]


class Comparison(Record):
    """How two versions of one root module differ."""

    unchanged: bool
    """Nothing differs, and neither side has an error: the only ground for saying so."""
    has_errors: bool
    entries: list[Entry]
    hazards: list[Hazard]
    diagnostics: list[SidedDiagnostic]
    document: str

    @property
    def instances(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "instance"]


class StackDiff(Comparison):
    _shown = ("name", "status", "entries", "diagnostics")
    name: str
    directory: str
    status: Literal["added", "removed", "skipped", "compared"]


class Diff(Diagnosed):
    """`entries`, `instances`, `hazards` and `diagnostics` are those of all its stacks."""

    _shown = ("unchanged", "has_errors", "stacks")
    unchanged: bool
    has_errors: bool
    stacks: list[StackDiff]

    @functools.cached_property
    def diagnostics(self) -> list[Diagnostic]:  # type: ignore[override]
        return [*map(Diagnostic, self._json["diagnostics"]), *(it for stack in self.stacks for it in stack.diagnostics)]

    @property
    def entries(self) -> list[Entry]:
        return [entry for stack in self.stacks for entry in stack.entries]

    @property
    def instances(self) -> list[Entry]:
        return [entry for stack in self.stacks for entry in stack.instances]

    @property
    def hazards(self) -> list[Hazard]:
        return [hazard for stack in self.stacks for hazard in stack.hazards]
