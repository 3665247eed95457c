"""What the engine answers. docs/protocol.schema.json describes each key."""

import copy
import functools
from typing import Any, Generic, Literal, TypeVar

from ._lossless import decode
from ._record import Record, reader
from ._values import Value, unprintable

T = TypeVar("T")

Key = int | str
Mode = Literal["managed", "data", "ephemeral"]
Phase = Literal["validate", "plan", "apply"]


class Position(Record):
    line: int
    column: int
    byte: int


class Range(Record):
    """A place in a file, whose name is relative to the root module. It prints as `file:line:column`."""

    filename: str
    start: Position
    end: Position

    def __str__(self) -> str:
        return f"{self.filename}:{self.start.line}:{self.start.column}"

    def __repr__(self) -> str:
        return f"Range({str(self)!r})"


class CycleEdge(Record):
    from_: str
    to: str
    range: Range | None


class Diagnostic(Record):
    """An error or a warning. It never holds a secret. Tell them apart by `code`."""

    _shown = ("severity", "code", "summary", "range")
    severity: Literal["error", "warning"]
    code: str
    summary: str
    detail: str
    address: str | None
    others: int
    range: Range | None
    lines: str | None
    values: list[tuple[str, str]]
    cycle: list[str]
    cycle_edges: list[CycleEdge]

    def as_dict(self) -> dict[str, Any]:
        return copy.deepcopy(self._json)

    def __str__(self) -> str:
        return ": ".join(str(part) for part in (self.range, self.severity, self.summary, self.detail) if part)


class Evaluated(Generic[T]):
    """A result, with the diagnostics that working it out gave. What failed in it is unknown."""

    def __init__(self, hint: Any, json: dict[str, Any]) -> None:
        self.value: T = reader(hint)(json["value"])
        self.diagnostics = [Diagnostic(it) for it in json["diagnostics"]]

    def __repr__(self) -> str:
        return f"Evaluated(value={self.value!r}, diagnostics={self.diagnostics!r})"


class Address(Record):
    address: str
    module: str
    mode: Mode
    type: str
    name: str
    key: Key | None
    placeholder: bool
    """Whether it stands for instances that are not known yet."""


class Need(Record):
    address: str
    cause: str


class Trigger(Record):
    address: str
    path: list[Key | None]


class Lifecycle(Record):
    """None stands for what is not known yet."""

    create_before_destroy: bool | None
    prevent_destroy: bool | None
    destroy: bool
    ignore_changes: list[list[Key | None]]
    replace_triggered_by: list[Trigger]


class InstanceDetails(Record):
    _shown = ("requires", "waits_for", "lifecycle")
    value: Value
    """What an expression that refers to the instance gets."""
    requires: list[str]
    waits_for: list[str]
    lifecycle: Lifecycle


class Instance(Address):
    """A resource instance or a placeholder."""

    _shown = ("address", "values")
    open: bool
    """It has no schema, so `values` is what is written, and an argument that is absent may yet get a value."""
    outcome: Literal["resolved", "put_off", "failed"]
    provider: str
    provider_source: str
    range: Range | None
    needs: list[Need]
    document: Value
    """A policy that is not wholly known, with its unknowns in place; otherwise None."""
    details: InstanceDetails

    @functools.cached_property
    def values(self) -> Value:
        """Its arguments and attributes, by name."""
        values = decode(self._json["values"])
        return values if self._json["printable"] else unprintable(values)


class Provider(Record):
    source: str
    version_constraints: list[str]


class ProviderInstance(Provider):
    _shown = ("address", "source")
    address: str
    config: Value
    requires: list[str]
    range: Range | None


class Check(Record):
    address: str
    status: Literal["pass", "unknown", "fail", "error"]
    messages: list[str]


class Diagnosed(Record):
    diagnostics: list[Diagnostic]

    @property
    def errors(self) -> list[Diagnostic]:
        return [it for it in self.diagnostics if it.severity == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [it for it in self.diagnostics if it.severity == "warning"]


class Validation(Diagnosed):
    _shown = ("valid", "diagnostics")

    @property
    def valid(self) -> bool:
        return not self.errors

    def __bool__(self) -> bool:
        return self.valid


class Read(Record):
    reason: int
    """The position of what is read among the reasons."""
    range: Range | None


class Reason(Record):
    address: str
    value: Value
    cause: str
    range: Range | None
    reads: list[Read]


class Decision(Record):
    """One way that a condition has gone."""

    range: Range | None
    outcome: bool


class Progress(Record):
    instances: int
    finished: int
    messages: int
    passes: int


class Waiting(Record):
    name: str
    range: Range | None
    waits_for: list[str]
    waits_for_host: bool


class PathsRead(Record):
    files: list[str]
    directories: list[str]


class Provisioner(Record):
    _shown = ("type", "range")
    type: str
    config: Value
    connection: Value
    continues_on_failure: bool
    range: Range | None


class Moved(Record):
    from_: str
    to: str
    range: Range | None


class Removed(Record):
    from_: str
    destroy: bool
    range: Range | None


class Import(Record):
    to: str
    id: Value
    identity: Value
    range: Range | None


class Refactoring(Record):
    moved: list[Moved]
    removed: list[Removed]
    imports: list[Import]


class Event(Record):
    """`started` has an `address`, `finished` an `instance`, and `cycle` its `members`."""

    kind: Literal["started", "finished", "cycle"]
    address: str
    instance: Instance
    members: list[str]


class Stack(Record):
    _shown = ("name", "directory")
    name: str
    directory: str
    var_files: list[str]
    variables: dict[str, Value]
    workspace: str | None


class Stacks(Diagnosed):
    stacks: list[Stack]


class Status(Record):
    evaluations: int
    live_actors: int


class SourceRequest(Record):
    """A module that a call needs. Its source may hold credentials."""

    _shown = ("path", "version")
    source: str
    version: str | None
    path: list[str]
    installed: bool


class SchemaRequest(Record):
    """A resource type, or with no `type` the provider's own configuration."""

    _shown = ("provider", "mode", "type")
    provider: Provider
    mode: Mode | None
    type: str | None


class ValidationRequest(SchemaRequest):
    config: Value


class ProviderFunctionCall(Record):
    _shown = ("provider", "name")
    provider: Provider
    name: str
    arguments: list[Value]
