"""One `nigari serve` process, and the JSON-RPC on its pipes."""

import contextlib
import functools
import itertools
import json
import os
import shutil
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from ._errors import ClosedError

Message = dict[str, Any]

PROTOCOL_VERSION = 1
PATIENCE = 10
"""The seconds that the process gets to stop its plugins and end."""
ATOMIC_WRITE = 512
"""A pipe takes so much whole or not at all."""

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder().decode
_connections: "weakref.WeakSet[Connection]" = weakref.WeakSet()


def frame(message: Message) -> bytes:
    body = _encode(message).encode()
    return b'Content-Length: %d\r\n\r\n{"jsonrpc":"2.0",%b' % (len(body) + len('"jsonrpc":"2.0",'), body[1:])


@functools.cache
def _installed_program() -> str | None:
    from importlib import metadata  # It takes longer to import than a plan takes to make.

    files = (file for package in metadata.distributions(name="nigari") for file in package.files or ())
    paths = (str(file.locate()) for file in files if file.name in ("nigari", "nigari.exe"))
    return next(filter(os.path.isfile, paths), None)


def find_program() -> str:
    """The `nigari` command: the one that NIGARI_PROGRAM names, or the wheel's own, or the one on the PATH."""
    program = os.environ.get("NIGARI_PROGRAM") or _installed_program() or shutil.which("nigari")
    if program is None:
        raise FileNotFoundError("the `nigari` command is not installed; NIGARI_PROGRAM can name it")
    return program


class Connection:
    """Any thread can use it. One thread reads, and as many run callbacks as are blocked in one.

    A worker wakes one other before it begins a callback. That one gets Python's lock only if the callback blocks,
    so quick callbacks run in a row on one thread, and their replies leave in one write.
    """

    def __init__(self, command: list[str]) -> None:
        # In a session of its own, the terminal's Ctrl-C is this process's to handle. It ends when its input does.
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, start_new_session=True
        )
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        self.hosts: dict[tuple[str, str], Callable[[Message], None]] = {}
        """What starts a callback, by its evaluation and method."""
        self.cancellers: dict[int, Callable[[], object]] = {}
        self.jobs: deque[Callable[[], None]] = deque()
        self.outbox: deque[bytes] = deque()
        self.numbers = itertools.count(1)
        self._waiting: dict[int, Callable[[Message], None]] = {}
        self._ending: str | None = None
        self._is_fork = False
        self._writing = threading.RLock()
        self._staffing = threading.Lock()
        self._alarm: SimpleQueue[bool | None] = SimpleQueue()
        self._idle = 0
        self._is_roused = False
        self._reader = threading.Thread(target=self._read, name="nigari-read", daemon=True)
        _connections.add(self)
        self._reader.start()
        self.request("initialize", {"protocol_version": PROTOCOL_VERSION}, self._check_version)

    def request(self, method: str, params: Message, receive: Callable[[Message], None]) -> int:
        """`receive` gets the response, on the reading thread."""
        number = next(self.numbers)
        data = frame({"id": number, "method": method, "params": params})
        self._waiting[number] = receive
        if self._ending is not None:
            self._waiting.pop(number, None)
            raise ClosedError(self._ending)
        self.send(data)
        return number

    def cancel(self, number: int) -> None:
        if self._waiting.pop(number, None) and self._ending is None:
            self.send(frame({"method": "$/cancelRequest", "params": {"id": number}}))

    def send(self, data: bytes) -> None:
        """A long message is left to a worker, which no Ctrl-C stops halfway, and which is no event loop."""
        if len(data) > ATOMIC_WRITE or self.outbox or not self._write_at_once(data):
            self.outbox.append(data)
            self._rouse()

    def send_later(self, data: bytes) -> None:
        """It takes no lock, so the garbage collector may call it."""
        if self._ending is None:
            self.outbox.append(data)
            self._alarm.put(False)

    def close(self) -> None:
        """Cancels everything, and waits for the process to end."""
        if self._is_fork:
            return
        self._ending = self._ending or "the engine has been closed"
        is_reader = threading.current_thread() is self._reader
        try:
            if self._writing.acquire(timeout=PATIENCE):
                self._input.close()
                self._writing.release()
                if not is_reader:
                    self._reader.join(PATIENCE)
        finally:
            if not is_reader:
                self.process.kill()
                self.process.wait()

    def leave_to_parent(self) -> None:
        """A fork that kept the pipes would keep the process alive, and could take its answers."""
        self._is_fork, self._ending = True, "an engine cannot be used after a fork: make a new one"
        self.process.returncode = 0
        self._input.close()
        self._output.close()

    def _check_version(self, response: Message) -> None:
        if "error" in response and self._ending is None:
            raise ValueError(response["error"]["message"])

    def _write_at_once(self, data: bytes) -> bool:
        if not self._writing.acquire(blocking=False):
            return False
        try:
            self._write(data)
        finally:
            self._writing.release()
        return True

    def _write(self, data: bytes) -> None:
        # If the process has ended, the reading thread tells all who wait.
        with contextlib.suppress(OSError, ValueError):
            rest = memoryview(data)
            while rest:
                rest = rest[self._input.write(rest) :]

    def _flush(self) -> None:
        if self.outbox:
            with self._writing:
                self._write(b"".join([self.outbox.popleft() for _ in range(len(self.outbox))]))

    def _rouse(self) -> None:
        if self._is_roused:
            return
        with self._staffing:
            try:
                self._is_roused = True
                if self._idle:
                    self._idle -= 1
                else:
                    threading.Thread(target=self._work, name="nigari-work", daemon=True).start()
            finally:
                self._alarm.put(True)

    def _work(self) -> None:
        """The alarm gives True from `_rouse`, False from `send_later`, and None at the end."""
        while (is_counted := self._alarm.get()) is not None:
            if is_counted:
                self._is_roused = False
                self._flush()
                self._run_jobs()
                with self._staffing:
                    self._idle += 1
            self._flush()
        self._alarm.put(None)

    def _run_jobs(self) -> None:
        while self._ending is None:
            try:
                job = self.jobs.popleft()
            except IndexError:
                return
            if self.jobs or self.outbox:
                self._rouse()
            job()

    def _read(self) -> None:
        buffer, reason = bytearray(), None
        try:
            while chunk := self._output.read(1 << 16):
                buffer += chunk
                del buffer[: self._receive_all(buffer)]
                if self.jobs:
                    self._rouse()
        except (OSError, ValueError, RuntimeError) as error:
            reason = f"the connection to nigari has failed: {error}"
            self.process.kill()
        self._output.close()
        status = self.process.wait()
        self._ending = self._ending or reason or f"nigari has ended, with status {status}"
        while self._waiting:
            with contextlib.suppress(KeyError):
                self._waiting.popitem()[1]({"error": {"message": self._ending, "data": {"name": "closed"}}})
        for cancel in list(self.cancellers.values()):
            cancel()
        self.hosts.clear()
        self._alarm.put(None)

    def _receive_all(self, buffer: bytearray) -> int:
        """Gives the length of the whole messages."""
        start = 0
        while (gap := buffer.find(b"\r\n\r\n", start)) >= 0:
            end = gap + 4 + int(buffer[start + len("Content-Length:") : gap])
            if end > len(buffer):
                break
            self._receive(_decode(buffer[gap + 4 : end].decode()))
            start = end
        return start

    def _receive(self, message: Message) -> None:
        method = message.get("method")
        if method is None:
            if message["id"] is None:
                raise ValueError(message["error"]["message"])
            if receive := self._waiting.pop(message["id"], None):
                receive(message)
        elif method == "$/cancelRequest":
            if cancel := self.cancellers.pop(message["params"]["id"], None):
                cancel()
        elif start := self.hosts.get((message["params"]["evaluation"], method)):
            start(message)
        else:
            self.outbox.append(refusal(message["id"], "the evaluation has been closed"))
            self._rouse()


def refusal(number: int, reason: str) -> bytes:
    return frame({"id": number, "error": {"code": -32000, "message": reason}})


def _leave_all_to_parent() -> None:
    for connection in list(_connections):
        connection.leave_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_all_to_parent)
