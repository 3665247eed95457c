"""The values that are not plain: unknowns, secrets, and what a provider may still change."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NoReturn

Value = Annotated[Any, "a value of the language"]
"""None, a bool, int, float, str, list or dict, an `Unknown` or a `Secret`."""

StoredValue = Annotated[Any, "an object that may hold secrets that nothing marks"]
"""A dict that prints only its keys, or None."""

Type = Any
"""As in OpenTofu's JSON: `"string"`, `"dynamic"`, `["list", "number"]`, `["object", {"id": "string"}]`."""

SECRET_MARKS = ("sensitive", "ephemeral", "hidden")


class UnknownError(Exception):
    """Something was to be decided by a value that is not known."""


def _refuse(*_: object) -> NoReturn:
    raise UnknownError("this value is not known yet: test it with nigari.is_known() first, or show it with !r")


class _Undecided:
    __slots__ = ()
    __bool__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = _refuse
    __len__ = __iter__ = __contains__ = __add__ = __radd__ = __int__ = __float__ = __index__ = _refuse


class _UnknownText(_Undecided, str):
    """What `str` gives for an unknown. It prints, but `str(value).lower() == "true"` decides nothing."""

    __slots__ = ()
    __getitem__ = _refuse

    def __getattribute__(self, name: str) -> Any:
        return super().__getattribute__(name) if name.startswith("_") or name == "encode" else _refuse


class Unknown(_Undecided):
    """A value that is not known yet. Any part of it is unknown too.

    It raises `UnknownError` when it is tested for truth, compared, hashed, measured, iterated or formatted into text.
    """

    __slots__ = ("marks", "refinement", "type")

    def __init__(self, type: Type = "dynamic", marks: Sequence[str] = (), refinement: Any = None) -> None:
        self.type = type
        self.marks = marks
        self.refinement = refinement

    def __getitem__(self, key: object) -> "Unknown":
        return Unknown(marks=[mark for mark in self.marks if mark in SECRET_MARKS])

    def get(self, key: object, default: object = None) -> "Unknown":
        return self[key]

    def __repr__(self) -> str:
        return "(ephemeral)" if "ephemeral" in self.marks else "(unknown)"

    def __str__(self) -> str:
        return _UnknownText(repr(self))

    __format__ = keys = values = items = _refuse


class Secret:
    """A sensitive, ephemeral or hidden value. It compares and tests as that value does, but never prints it."""

    __slots__ = ("_value", "marks")

    def __init__(self, value: Value, marks: Sequence[str] = ("sensitive",)) -> None:
        self._value = value
        self.marks = marks

    def reveal(self) -> Value:
        """The value, with no secret left in it."""
        return reveal(self._value)

    def __repr__(self) -> str:
        return f"({self.marks[0]})"

    def __bool__(self) -> bool:
        return bool(self._value)

    def __eq__(self, other: object) -> bool:
        return bool(self._value == other)

    def __lt__(self, other: Value) -> bool:
        return bool(self._value < other)

    def __le__(self, other: Value) -> bool:
        return bool(self._value <= other)

    def __gt__(self, other: Value) -> bool:
        return bool(self._value > other)

    def __ge__(self, other: Value) -> bool:
        return bool(self._value >= other)

    def __hash__(self) -> int:
        return hash(self._value)

    def __len__(self) -> int:
        return len(self._value)

    def __contains__(self, part: object) -> bool:
        return reveal(part) in self._value

    def __iter__(self) -> Iterator[Value]:
        return map(self._part, self._value)

    def __getitem__(self, key: Any) -> Value:
        return self._part(self._value[key])

    def get(self, key: str, default: Value = None) -> Value:
        part = self._value.get(key, default)
        return default if part is default else self._part(part)

    def _part(self, part: Value) -> Value:
        return with_marks(part, self.marks)


class Open:
    """What is written in a resource that no provider has planned, or is built from that.

    The provider may still respell it or add to it. See `is_open`.
    """

    marks: Sequence[str] = ()


class OpenText(Open, str):
    pass


class OpenList(Open, list[Value]):
    pass


class OpenDict(Open, dict[str, Value]):
    """It may have more keys than it shows, so one that it lacks is unknown."""

    def __missing__(self, key: str) -> Unknown:
        return Unknown()

    def get(self, key: str, default: object = None, /) -> Value:
        return self[key]

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or _refuse()


class Unprintable(dict[str, Value]):
    """A stored object, or the result of a data source or an ephemeral resource, which may hold secrets that nothing marks."""

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{name!r}: ..." for name in self) + "}"


def unprintable(value: Value) -> Value:
    return Unprintable(value) if isinstance(value, dict) else value


def with_marks(value: Value, marks: Sequence[str]) -> Value:
    """The value as the lossless form has it with these marks."""
    if isinstance(value, Unknown):
        return Unknown(value.type, [*value.marks, *marks], value.refinement)
    doubts = [mark for mark in marks if mark not in SECRET_MARKS]
    secrets = [mark for mark in marks if mark in SECRET_MARKS]
    value = _opened(value, doubts) if doubts else value
    # A null stays None, or `is None` would take an argument that is not set for one that is.
    return Secret(value, secrets) if secrets and value is not None else value


def _opened(value: Value, marks: list[str]) -> Value:
    inherited = [mark for mark in marks if mark in ("as_written", "reworked")]

    def part(it: Value) -> Value:
        if not inherited or isinstance(it, Unknown | Open):
            return it
        if isinstance(it, Secret):
            return with_marks(part(it._value), it.marks)
        # A provider may take what is blank for unset, and fill it in.
        return Unknown() if it is None or (isinstance(it, str | list | dict) and not it) else _opened(it, inherited)

    opened: Open
    if isinstance(value, str):
        opened = OpenText(value)
    elif isinstance(value, list):
        opened = OpenList(map(part, value))
    elif isinstance(value, dict) and marks != ["unified"]:
        opened = OpenDict((name, part(it)) for name, it in value.items())
    else:
        return value
    opened.marks = marks
    return opened


def _holds(value: Value, kind: type) -> bool:
    if isinstance(value, kind):
        return True
    if isinstance(value, Secret):
        return _holds(value._value, kind)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return any(_holds(part, kind) for part in parts)


def is_known(value: Value) -> bool:
    """Whether the value and all its parts are known."""
    return not _holds(value, Unknown)


def is_open(value: Value) -> bool:
    """Whether a provider may still respell or add to any text or collection in it, since it is only as written."""
    return _holds(value, Open)


def reveal(value: Value) -> Value:
    """A copy with each `Secret` replaced by its value."""
    if isinstance(value, Secret):
        return value.reveal()
    plain: Value = value
    if isinstance(value, dict):
        plain = {name: reveal(part) for name, part in value.items()}
    elif isinstance(value, list):
        plain = [reveal(part) for part in value]
    return _opened(plain, list(value.marks)) if isinstance(value, OpenDict | OpenList) else plain
