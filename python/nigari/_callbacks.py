"""What a host's callbacks are given, and what they may give back."""

import binascii
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar

from ._asking import Asker, Awaiting, Blocking, Callback, Question, question
from ._connection import Connection, Message
from ._evaluation import AsyncEvaluation, Evaluation
from ._lossless import decode, encode
from ._plans import ObjectRequest, RequestDetails, StateObject
from ._results import (
    Address,
    Key,
    Phase,
    ProviderFunctionCall,
    SchemaRequest,
    SourceRequest,
    ValidationRequest,
)
from ._values import Type, Value

T = TypeVar("T")
Soon: TypeAlias = T | Awaitable[T]
"""With an `AsyncEngine`, a callback may be a coroutine function."""


class _Request(Address, Asker):
    _shown = ("address", "phase")
    phase: Phase
    config: Value
    """Its arguments and nested blocks, by name."""
    provider: str
    waits_for_apply: bool
    prior: StateObject | None
    """The object that it has. With none, a new one is to be planned or made."""

    def __init__(self, json: Message, connection: Connection) -> None:
        self._json, self._connection = json, connection

    @question
    def details(self, *paths: Sequence[Key]) -> Question[RequestDetails]:
        """Its provider's configuration, requirements and lifecycle, and the places of these arguments."""
        return Question("call/details", {"call": self._json["call"], "paths": paths}, RequestDetails)


class Request(_Request, Blocking):
    """A resource instance that is ready for its result."""

    @property
    def evaluation(self) -> Evaluation:
        """Asks on this instance's behalf, from any thread, so that a loop is named as a cycle."""
        return Evaluation(self._connection, self._json["evaluation"], self._json["call"])


class AsyncRequest(_Request, Awaiting):
    """The `Request` of an `AsyncEngine`."""

    @property
    def evaluation(self) -> AsyncEvaluation:
        return AsyncEvaluation(self._connection, self._json["evaluation"], self._json["call"])


class Problem:
    """What a host says about a block. It becomes a diagnostic at the argument that `path` names."""

    def __init__(
        self,
        summary: str,
        detail: str = "",
        *,
        severity: Literal["error", "warning"] = "error",
        path: Sequence[Key] = (),
        about_provider: bool = False,
    ) -> None:
        self.summary, self.detail, self.severity = summary, detail, severity
        self.path, self.about_provider = list(path), about_provider


class Response:
    """The result of an instance. `value` is the whole of it, and `attributes` are added to what is known.

    `absent` says that an object which was to be refreshed or imported does not exist.
    """

    def __init__(
        self,
        attributes: Mapping[str, Value] | None = None,
        *,
        value: Mapping[str, Value] | None = None,
        put_off: bool = False,
        problems: Iterable[Problem] = (),
        requires_replace: Iterable[Sequence[Key]] = (),
        private: bytes | None = None,
        identity: Value = None,
        absent: bool = False,
    ) -> None:
        self._json = {
            "attributes": None if attributes is None else encode(attributes),
            "value": None if value is None and not absent else encode(value),
            "put_off": put_off,
            "diagnostics": _problems(problems),
            "requires_replace": list(requires_replace),
            "private": None if private is None else binascii.b2a_base64(private, newline=False).decode(),
            "identity": None if identity is None else encode(identity),
        }


class Function:
    """A pure function whose arguments and result are converted to these types."""

    def __init__(self, body: Callable[..., Value], parameters: Sequence[Type], result: Type = "dynamic") -> None:
        self.body, self.parameters, self.result = body, list(parameters), result

    @staticmethod
    def of(given: "Function | Callable[..., Value]") -> "Function":
        """A bare callable takes one argument of any type for each parameter that has no default."""
        if isinstance(given, Function):
            return given
        import inspect

        needed = [it for it in inspect.signature(given).parameters.values() if it.default is it.empty]
        return Function(given, ["dynamic"] * len(needed))


Resolution = Mapping[str, Value] | Response | None


class Callbacks(TypedDict, total=False):
    resolve: Callable[[Request], Resolution] | Callable[[AsyncRequest], Soon[Resolution]]
    """Plans, reads or creates an instance. A mapping is `Response(attributes)`, and None is the default result."""
    object: Callable[[ObjectRequest], Soon[Resolution]]
    finish: Callable[[], Soon[Iterable[Problem] | None]]
    module_source: Callable[[SourceRequest], Soon[str | os.PathLike[str] | None]]
    """The folder of a module whose source is not local, or None for the installed copy."""
    functions: Mapping[str, Function | Callable[..., Value]]
    schema: Callable[[SchemaRequest], Soon[Mapping[str, Any] | None]]
    validate: Callable[[ValidationRequest], Soon[Iterable[Problem] | None]]
    provider_function: Callable[[ProviderFunctionCall], Value]


def _problems(problems: Iterable[Problem] | None) -> list[Message]:
    return [vars(problem) for problem in problems or ()]


def _resolution(given: Resolution) -> Message | None:
    if given is None:
        return None
    return given._json if isinstance(given, Response) else {"attributes": encode(given)}


def register(asker: Asker, name: str, given: Mapping[str, Any]) -> tuple[Message, Callable[[], None]]:
    """Has the callbacks among these options answered. Gives the options that announce them, and what ends that."""
    connection, hosts = asker._connection, asker._connection.hosts
    request = Request if isinstance(asker, Blocking) else AsyncRequest
    functions = {name: Function.of(it) for name, it in (given.get("functions") or {}).items()}

    awaited = {"finish", "release"}

    def note(event: str) -> None:
        """The last call may come before the release or after it."""
        awaited.discard(event)
        if not awaited:
            hosts.pop((name, "finish"), None)

    def finish(_: Message) -> Any:
        note("finish")
        return given["finish"]()

    known = {
        "resolve": Callback(lambda it: given["resolve"](request(it, connection)), _resolution),
        "object": Callback(lambda it: given["object"](ObjectRequest(it)), _resolution),
        "finish": Callback(finish, _problems),
        "module_source": Callback(
            lambda it: given["module_source"](SourceRequest(it)), lambda it: it and os.fspath(it)
        ),
        "schema": Callback(lambda it: given["schema"](SchemaRequest(it)), lambda it: it),
        "validate": Callback(lambda it: given["validate"](ValidationRequest(it)), _problems),
        "provider_function": Callback(lambda it: given["provider_function"](ProviderFunctionCall(it)), encode),
    }
    answered = {method: callback for method, callback in known.items() if given.get(method) is not None}
    options = {
        "callbacks": list(answered),
        "functions": [
            {"name": name, "parameters": it.parameters, "result": it.result} for name, it in functions.items()
        ],
    }
    if functions:
        answered["function"] = Callback(lambda it: functions[it["name"]].body(*map(decode, it["arguments"])), encode)
    hosts.update({(name, method): asker._starter(callback) for method, callback in answered.items()})

    def forget() -> None:
        note("release")
        for method in answered.keys() - {"finish"}:
            hosts.pop((name, method), None)

    return options, forget
