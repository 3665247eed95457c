"""A plan, with the state that it is made against and the changes to that."""

import binascii
import json
from typing import Any, Literal

from ._record import Record
from ._results import Address, Check, Diagnosed, Instance, Key, Lifecycle, ProviderInstance, Range
from ._values import StoredValue, Value

Action = Literal[
    "no_op",
    "create",
    "read",
    "open",
    "update",
    "delete_then_create",
    "create_then_delete",
    "forget_then_create",
    "delete",
    "forget",
]


class StateObject(Record):
    _shown = ("address", "deposed")
    address: str
    value: StoredValue
    json: str | None
    """The attributes as a state file had them, until a plan has read them."""
    dependencies: list[str]
    schema_version: int
    identity: Value
    identity_version: int | None
    tainted: bool
    deposed: str | None
    create_before_destroy: bool
    skip_destroy: bool
    provider: str

    @property
    def private(self) -> bytes:
        return binascii.a2b_base64(self._json["private"])


class State(Record):
    """What there is after an apply, for the option `state` of the next plan."""

    _shown = ("objects",)
    version: int
    objects: list[StateObject]
    outputs: dict[str, Value]

    def dumps(self) -> str:
        """Text to keep. It holds sensitive values in the clear, so guard it as a state file."""
        return json.dumps(self._json)

    @classmethod
    def empty(cls) -> "State":
        return cls({"version": 1, "objects": [], "outputs": {}})

    @classmethod
    def loads(cls, text: str) -> "State":
        return cls(json.loads(text))


class Change(Address):
    """What is to be done to one object."""

    _shown = ("address", "action", "undecided")
    previous_address: str | None
    deposed: str | None
    provider_source: str
    action: Action
    reason: str | None
    before: StoredValue
    after: StoredValue
    shown_before: Value
    """What people may be shown of `before`."""
    shown_after: Value
    replace_paths: list[list[Key | None]]
    triggered_by: str | None
    importing: Value
    undecided: bool
    """Whether it changes is up to a provider that was not asked."""
    differences: list[list[Key | None]]
    deferral: str | None
    failed: bool
    range: Range | None


class OutputChange(Record):
    name: str
    action: Action
    before: Value
    after: Value
    sensitive: bool
    undecided: bool


class ApplyStep(Record):
    """Make the deletions of the first stage, apply, and make those of the last."""

    stage: Literal["delete_first", "apply", "delete_last"]
    change: Change
    prior: StateObject | None


class Plan(Diagnosed):
    """All that an evaluation found. It lists only what could be read, so look at `complete` first."""

    _shown = ("instance_count", "placeholder_count", "complete", "diagnostics")
    has_errors: bool
    complete: bool
    """There is no placeholder, no missing module and no error."""
    instance_count: int
    placeholder_count: int
    resources: list[Instance]
    providers: list[ProviderInstance]
    outputs: dict[str, Value]
    checks: list[Check]
    has_changes: bool
    changes: list[Change]
    """No-ops too."""
    deferred: list[Change]
    """Stored objects whose fate is not known."""
    drift: list[Change]
    output_changes: list[OutputChange]
    steps: list[ApplyStep]
    next_state: State
    document: str
    """What `nigari plan --json` prints, with sensitive values beside their flags."""
    suggested_mocks: str


class RequestDetails(Record):
    _shown = ("provider", "requires", "range")
    provider: ProviderInstance
    requires: list[str]
    depends_on: list[str]
    references: list[str]
    lifecycle: Lifecycle
    has_conditions: bool
    in_check: bool
    schema_type: Any
    default: Value
    range: Range | None
    ranges: list[Range | None]
    proposed: Value
    replaces: StateObject | None

    @property
    def private(self) -> bytes:
        return binascii.a2b_base64(self._json["private"])


class ObjectRequest(Address):
    """Something to do with a stored object, or with one that is to be imported."""

    _shown = ("task", "address")
    task: Literal["upgrade", "move", "refresh", "import", "delete"]
    provider: ProviderInstance
    object: StateObject | None
    import_id: str | None
    import_identity: Value
    range: Range | None
