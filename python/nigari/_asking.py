"""Each question is described once, and is asked in either of two ways: blocking, or with asyncio."""

import contextlib
import functools
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ._connection import Connection, Message, frame, refusal
from ._errors import from_wire

if TYPE_CHECKING:
    import asyncio

P = ParamSpec("P")
T = TypeVar("T")

_CALL: ContextVar[tuple[Connection, int] | None] = ContextVar("nigari_call", default=None)
"""The callback that this thread or task runs. Its questions are that call's, whichever handle they go through."""


class Question(Generic[T]):
    """`ended` is called however it ends."""

    def __init__(
        self,
        method: str,
        params: Message,
        read: Callable[[Any], T],
        ended: Callable[[], object] = lambda: None,
    ) -> None:
        self.method, self.params, self.read, self.ended = method, params, read, ended

    def answer(self, response: Message) -> T:
        if "error" in response:
            raise from_wire(response["error"])
        return self.read(response["result"])


class Callback:
    """`call` takes the parameters, and `reply` makes JSON of what that gives."""

    def __init__(self, call: Callable[[Message], Any], reply: Callable[[Any], Any]) -> None:
        self.call, self.reply = call, reply


class Asker:
    _connection: Connection

    def _put(self, describe: Callable[[], Question[Any]]) -> Any:
        raise NotImplementedError

    def _starter(self, callback: Callback) -> Callable[[Message], None]:
        """What the reading thread calls to have a callback run."""
        raise NotImplementedError


def running_call(asker: Asker) -> int | None:
    running = _CALL.get()
    return running[1] if running and running[0] is asker._connection else None


def _failure(number: int, error: BaseException) -> bytes:
    import logging

    logging.getLogger("nigari").debug("A callback failed", exc_info=error)
    return refusal(number, f"{type(error).__name__}: {error}")


class Blocking(Asker):
    def _put(self, describe: Callable[[], Question[T]]) -> T:
        question, number = describe(), 0
        box: SimpleQueue[Message] = SimpleQueue()
        try:
            number = self._connection.request(question.method, question.params, box.put)
            return question.answer(box.get())
        finally:
            self._connection.cancel(number)
            question.ended()

    def _starter(self, callback: Callback) -> Callable[[Message], None]:
        connection = self._connection

        def run(number: int, params: Message) -> None:
            _CALL.set((connection, number))
            try:
                reply = frame({"id": number, "result": callback.reply(callback.call(params))})
            except BaseException as error:  # noqa: BLE001 - the engine waits for an answer, whatever happens
                reply = _failure(number, error)
            connection.outbox.append(reply)

        return lambda message: connection.jobs.append(functools.partial(run, message["id"], message["params"]))


class Awaiting(Asker):
    """asyncio is imported only when it is used, since that takes longer than most plans."""

    async def _put(self, describe: Callable[[], Question[T]]) -> T:
        import asyncio

        loop, question, number = asyncio.get_running_loop(), describe(), 0
        box: asyncio.Future[Message] = loop.create_future()

        def receive(response: Message) -> None:
            _soon(loop, lambda: None if box.done() else box.set_result(response))

        try:
            number = self._connection.request(question.method, question.params, receive)
            return question.answer(await box)
        finally:
            self._connection.cancel(number)
            question.ended()

    def _starter(self, callback: Callback) -> Callable[[Message], None]:
        import asyncio
        import inspect

        loop, connection = asyncio.get_running_loop(), self._connection
        tasks: dict[int, asyncio.Task[None]] = {}

        async def run(number: int, params: Message) -> None:
            _CALL.set((connection, number))
            try:
                result = callback.call(params)
                result = await result if inspect.isawaitable(result) else result
                connection.send(frame({"id": number, "result": callback.reply(result)}))
            except BaseException as error:
                connection.send(_failure(number, error))
                if not isinstance(error, Exception):
                    raise

        def begin(number: int, params: Message) -> None:
            tasks[number] = loop.create_task(run(number, params))
            tasks[number].add_done_callback(lambda _: (tasks.pop(number), connection.cancellers.pop(number, None)))

        def start(message: Message) -> None:
            number = message["id"]
            connection.cancellers[number] = lambda: _soon(loop, lambda: number in tasks and tasks[number].cancel())
            if not _soon(loop, lambda: begin(number, message["params"])):
                connection.send(refusal(number, "the event loop has been closed"))

        return start


def _soon(loop: "asyncio.AbstractEventLoop", action: Callable[[], object]) -> bool:
    with contextlib.suppress(RuntimeError):
        loop.call_soon_threadsafe(action)
        return True
    return False


class question(Generic[P, T]):
    """Makes a method of a description: one that blocks on a `Blocking` object, a coroutine on an `Awaiting` one."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Question[T]]) -> None:
        @functools.wraps(describe)
        def method(asker: Asker, /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return asker._put(lambda: describe(asker, *args, **kwargs))

        self._method: Any = method

    @overload
    def __get__(self, asker: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, asker: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, asker: Asker | None, owner: type) -> Any:
        return self._method.__get__(asker, owner)
