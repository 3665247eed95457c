"""Typed views of the server's JSON."""

import functools
import types
import typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from ._lossless import decode
from ._values import StoredValue, Value, unprintable


class Record:
    """Each annotated name is a key of the JSON, which is decoded when it is first read."""

    _shown: ClassVar[tuple[str, ...]] = ()
    """The names that `repr` shows; by default all."""

    def __init__(self, json: dict[str, Any]) -> None:
        self._json = json

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            read, key = self._readers().get(name), name.removesuffix("_")
            if read is None:
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}", name=name, obj=self)
            if key not in self._json:
                raise AttributeError(f"{name!r} was not asked for: see the option `include`")
            value = self.__dict__[name] = read(self._json[key])
            return value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._readers()]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._json == other._json

    def __hash__(self) -> int:
        return hash(repr(self._json))

    def __repr__(self) -> str:
        names = self._shown or [name for name in self._readers() if name.removesuffix("_") in self._json]
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    @classmethod
    @functools.cache
    def _readers(cls) -> dict[str, Callable[[Any], Any]]:
        hints = typing.get_type_hints(cls, include_extras=True)
        return {name: reader(hint) for name, hint in hints.items() if not name.startswith("_")}


def reader(hint: Any) -> Callable[[Any], Any]:
    """What makes JSON into a value of this type."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint == Value:
        return lambda json: None if json is None else decode(json)
    if hint == StoredValue:
        return lambda json: None if json is None else unprintable(decode(json))
    if origin is list:
        element = reader(arguments[0])
        return lambda json: [element(it) for it in json]
    if origin is dict:
        entry = reader(arguments[1])
        return lambda json: {name: entry(it) for name, it in json.items()}
    if origin is types.UnionType or origin is typing.Union:
        first = reader(arguments[0])
        return lambda json: None if json is None else first(json)
    if origin is tuple:
        return tuple
    return hint if origin is None and isinstance(hint, type) and issubclass(hint, Record) else lambda json: json
