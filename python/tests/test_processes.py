"""However a program ends, its server ends too."""

import gc
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

import nigari

ONE = {"main.tf": 'resource "a_b" "c" {}'}

STUCK = f"""
import signal, threading, nigari
# A shell has its background jobs ignore this signal.
signal.signal(signal.SIGINT, signal.default_int_handler)
def resolve(request):
    print("stuck", flush=True)
    threading.Event().wait()
options = dict(files={ONE!r}, resolve=resolve)
"""


@contextmanager
def stuck(script: str) -> Iterator["subprocess.Popen[str]"]:
    """The server inherits the standard error, so that pipe ends only when the server has."""
    command = [sys.executable, "-c", STUCK + script]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, start_new_session=True) as program:
        try:
            assert program.stdout and program.stdout.readline() == "stuck\n"
            yield program
        finally:
            program.kill()


def is_gone(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_the_program_and_its_server(sent: int) -> None:
    with stuck("nigari.plan(**options)") as program:
        os.killpg(program.pid, sent)
        errors = program.communicate(timeout=60)[1]
        assert program.returncode == -sent and ("KeyboardInterrupt" in errors) == (sent == signal.SIGINT)


def test_an_engine_goes_on_after_ctrl_c() -> None:
    script = """
engine = nigari.Engine()
try:
    engine.plan(**options)
except KeyboardInterrupt:
    print(engine.expression("1 + 1").value)
"""
    with stuck(script) as program:
        os.killpg(program.pid, signal.SIGINT)
        assert program.communicate(timeout=60) == ("2\n", "")


def test_ctrl_c_ends_an_event_loop() -> None:
    script = """
import asyncio
async def wait(request):
    print("stuck", flush=True)
    await asyncio.Future()
async def main():
    async with nigari.AsyncEngine() as engine:
        await engine.plan(**options | dict(resolve=wait))
asyncio.run(main())
"""
    with stuck(script) as program:
        os.killpg(program.pid, signal.SIGINT)
        assert program.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")


def test_the_last_reference_frees_an_evaluation_and_then_its_engine() -> None:
    engine = nigari.Engine()
    pid, dropped, kept = engine.pid, engine.evaluate(files=ONE), engine.evaluate(files=ONE)
    del dropped
    assert any(engine.status().evaluations == 1 for _ in range(1000))
    del engine
    gc.collect()
    plan = kept.plan()
    del kept
    gc.collect()
    assert is_gone(pid) and plan.resources[0].address == "a_b.c"


def test_a_server_that_dies_fails_whoever_waits() -> None:
    with nigari.Engine() as engine:
        with pytest.raises(nigari.ClosedError, match="status -9"):
            engine.plan(files=ONE, resolve=lambda _: os.kill(engine.pid, signal.SIGKILL))
        with pytest.raises(nigari.ClosedError):
            engine.status()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_fork_neither_uses_nor_holds_its_parents_engine() -> None:
    engine, (wait, go) = nigari.Engine(), os.pipe()
    if (child := os.fork()) == 0:
        status = 1
        try:
            with pytest.raises(nigari.ClosedError):
                engine.status()
            engine.close()
            os.read(wait, 1)
            status = 0 if nigari.validate(files=ONE) else 2
        finally:
            os._exit(status)
    assert engine.validate(files=ONE)
    engine.close()
    os.write(go, b".")
    assert engine._connection.process.returncode == 0 and os.waitpid(child, 0)[1] == 0
