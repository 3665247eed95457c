"""A configuration that is being evaluated, as far as it is asked about."""

import contextlib
import weakref
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from typing import Any, Literal, Self

from ._asking import Asker, Awaiting, Blocking, Question, question, running_call
from ._connection import Connection, Message, frame
from ._errors import CancelledError, ClosedError, IncompleteError
from ._lossless import encode
from ._plans import Plan
from ._record import reader
from ._results import (
    Decision,
    Diagnostic,
    Evaluated,
    Event,
    Instance,
    Key,
    PathsRead,
    Progress,
    ProviderInstance,
    Provisioner,
    Reason,
    Refactoring,
    Waiting,
)
from ._values import Unknown, Value

Part = Literal["details", "changes", "steps", "next_state", "document", "suggested_mocks"]


def parts(include: Iterable[Part]) -> list[str]:
    return ["resources", "needs", *([include] if isinstance(include, str) else include)]


class Questions(Asker):
    """Each waits only for what it needs. `module` is a module instance, such as `module.net["eu"]`."""

    def __init__(self, connection: Connection, name: str, call: int | None = None) -> None:
        self._connection, self._name, self._call = connection, name, call
        self._release: Callable[[], object] = lambda: None

    def _own(self, engine: object, forget: Callable[[], None]) -> Self:
        """Keeps the engine open for as long as this is in use, and has the server free it afterwards."""
        release = frame({"method": "evaluation/release", "params": {"evaluation": self._name}})
        connection = self._connection

        def free() -> None:
            forget()
            connection.send_later(release)

        self._engine, self._release = engine, weakref.finalize(self, free)
        return self

    def _about(self, method: str, read: Callable[[Any], Any], **params: Any) -> Question[Any]:
        call = self._call or running_call(self)
        return Question(method, {"evaluation": self._name, "call": call, **params}, read)

    @question
    def plan(self, *, include: Iterable[Part] = ()) -> Question[Plan]:
        """Evaluates and checks everything."""
        return self._about("evaluation/plan", Plan, include=parts(include))

    @question
    def evaluate(self, expression: str, module: str = "") -> Question[Evaluated[Value]]:
        """Evaluates an expression as if it were one of the module's locals."""
        return self._about("module/evaluate", lambda it: Evaluated(Value, it), expression=expression, module=module)

    @question
    def outputs(self, module: str = "") -> Question[dict[str, Value]]:
        return self._about("module/outputs", reader(dict[str, Value]), module=module)

    @question
    def resource(self, address: str) -> Question[Instance]:
        return self._about("evaluation/resource", Instance, address=address)

    @question
    def resources(self, name: str | None = None, module: str = "") -> Question[list[str]]:
        """The addresses of a module's own instances, or those of one resource. None of them is evaluated."""
        return self._about("module/resources", list, name=name, module=module)

    @question
    def children(self, name: str | None = None, key: Key | None = None, module: str = "") -> Question[list[str]]:
        """The addresses of a module's own module instances: all, those of one call, or the one for a key."""
        return self._about("module/children", list, name=name, key=key, module=module)

    @question
    def provider(self, name: str, key: Key | None = None, module: str = "") -> Question[ProviderInstance]:
        return self._about("module/provider", ProviderInstance, name=name, key=key, module=module)

    @question
    def names(self, module: str = "") -> Question[list[str]]:
        """What an expression can refer to."""
        return self._about("module/names", list, module=module)

    @question
    def refactoring(self, module: str = "") -> Question[Evaluated[Refactoring]]:
        return self._about("module/refactoring", lambda it: Evaluated(Refactoring, it), module=module)

    @question
    def why(self, address: str) -> Question[list[Reason]]:
        """What makes a value unknown, sensitive, or what it is. The first reason is what was asked about."""
        return self._about("evaluation/why", reader(list[Reason]), address=address)

    @question
    def loading_errors(self) -> Question[list[Diagnostic]]:
        return self._about("evaluation/loading_errors", reader(list[Diagnostic]))

    @question
    def inputs(self) -> Question[dict[str, Value]]:
        """What each root variable was given, or else its default."""
        return self._about("evaluation/inputs", reader(dict[str, Value]))

    @question
    def module_directories(self) -> Question[dict[str, str]]:
        """The `path.module` of each module, under the calls that lead to it."""
        return self._about("evaluation/module_directories", dict)

    @question
    def decisions(self) -> Question[list[Decision]]:
        """Each way that a condition has gone so far, with the option `record_decisions`."""
        return self._about("evaluation/decisions", reader(list[Decision]))

    @question
    def prevent_destroy(self, address: str) -> Question[Evaluated[Value]]:
        return self._about("evaluation/prevent_destroy", _flag_or_unknown, address=address)

    @question
    def provisioners(
        self, address: str, when: Literal["create", "destroy"], this: Value
    ) -> Question[Evaluated[list[Provisioner]]]:
        """The provisioners to run, with `this` as `self`."""
        params = {"address": address, "when": when, "this": encode(this)}
        return self._about("evaluation/provisioners", lambda it: Evaluated(list[Provisioner], it), **params)

    @question
    def progress(self) -> Question[Progress]:
        return self._about("evaluation/progress", Progress)

    @question
    def waiting(self) -> Question[list[Waiting]]:
        return self._about("evaluation/waiting", reader(list[Waiting]))

    @question
    def paths_read(self) -> Question[PathsRead]:
        """The files and folders that the result depends on so far."""
        return self._about("evaluation/paths_read", PathsRead)

    @question
    def cancel(self) -> Question[None]:
        """Questions that wait, and those to come, raise `CancelledError`."""
        return self._about("evaluation/cancel", lambda _: None)

    @question
    def _open(self, of: str) -> Question[int]:
        return self._about("stream/open", int, of=of)

    @question
    def _next(self, stream: int) -> Question[list[Message]]:
        return self._about("stream/next", list, stream=stream)

    @question
    def _released(self) -> Question[None]:
        return Question("evaluation/release", {"evaluation": self._name}, lambda _: None, self._release)

    def _close_stream(self, stream: int) -> None:
        params = {"evaluation": self._name, "stream": stream}
        self._connection.send_later(frame({"method": "stream/close", "params": params}))


def _flag_or_unknown(json: Message) -> Evaluated[Value]:
    answer: Evaluated[Value] = Evaluated(bool, json)
    answer.value = Unknown("bool") if answer.value is None else answer.value
    return answer


def _refuse_gaps(gaps: list[str]) -> None:
    if gaps:
        raise IncompleteError("; ".join(gaps), "incomplete")


class Evaluation(Questions, Blocking):
    """From `Engine.evaluate`. Any thread can ask it questions."""

    def events(self) -> Iterator[Event]:
        """What happens from now on, until everything has been evaluated."""
        return map(Event, self._items(self._open("events")))

    def walk(self, of: Literal["resources", "modules"] = "resources") -> Iterator[str]:
        """Every address in the tree, as it becomes known. If some may be missing, the end is `IncompleteError`."""
        gaps = []
        for item in self._items(self._open(of)):
            if item["kind"] == "incomplete":
                gaps.append(item["message"])
            else:
                yield item["address"]
        _refuse_gaps(gaps)

    def _items(self, stream: int) -> Iterator[Message]:
        try:
            while batch := self._next(stream):
                yield from batch
        finally:
            self._close_stream(stream)

    def close(self) -> None:
        """Cancels it, stops its plugins, and frees it. Its results stay valid."""
        with contextlib.suppress(CancelledError, ClosedError):
            self._released()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncEvaluation(Questions, Awaiting):
    """From `AsyncEngine.evaluate`: an `Evaluation` whose methods are awaited."""

    async def events(self) -> AsyncIterator[Event]:
        """Await it to subscribe, and then iterate."""
        return (Event(item) async for item in self._items(await self._open("events")))

    async def walk(self, of: Literal["resources", "modules"] = "resources") -> AsyncIterator[str]:
        gaps = []
        async for item in self._items(await self._open(of)):
            if item["kind"] == "incomplete":
                gaps.append(item["message"])
            else:
                yield item["address"]
        _refuse_gaps(gaps)

    async def _items(self, stream: int) -> AsyncIterator[Message]:
        try:
            while batch := await self._next(stream):
                for item in batch:
                    yield item
        finally:
            self._close_stream(stream)

    async def close(self) -> None:
        with contextlib.suppress(CancelledError, ClosedError):
            await self._released()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
