#!/usr/bin/env python3
"""Times the Python package: public examples beside tfparse, callbacks beside a bare echo, and memory over many plans.

Run it with a Python that has tfparse and a release build of the package. tfparse is not let download modules.
"""

import argparse
import asyncio
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import nigari


def measured(work: Callable[[], object]) -> tuple[float, float]:
    """The seconds that it took, and those of CPU in this process and the children that have ended."""
    started, before = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - started, sum(os.times()[:4]) - before


def public_examples(suite: Path, repos: Path, only: str) -> None:
    tfparse = importlib.import_module("tfparse")
    sys.path[:0] = [str(suite.parent), str(suite)]
    examples = importlib.import_module("examples")
    with tempfile.TemporaryDirectory() as scratch, examples.environment(None) as loopback:
        os.environ.update(loopback)
        manifest = examples.manifest(suite, only)
        roots = [examples.lay_out(repos, example, Path(scratch, name), None) for name, example in manifest.items()]

        if not roots:
            raise SystemExit(f"no example's name holds {only!r}")

        def theirs() -> None:
            for root in roots:
                tfparse.load_from_path(str(root), allow_downloads=False)

        def ours() -> None:
            decoded: list[object] = []
            for root in roots:
                plan = nigari.plan(root)
                if plan.has_errors:
                    raise SystemExit(f"{root} has no plan: {plan.errors}")
                decoded += [instance.values for instance in plan.resources] + list(plan.outputs.values())
            if not decoded:
                raise SystemExit("no example has a resource or an output")

        (their_time, their_cpu), (our_time, our_cpu) = measured(theirs), min(measured(ours) for _ in range(3))
    print(f"{len(roots)} public examples, every value decoded, a process for each (target: 40 times faster)")
    print(f"  tfparse  {their_time:7.2f} s, {their_cpu:.2f} s of CPU")
    print(f"  nigari   {our_time:7.2f} s, {our_cpu:.2f} s of CPU: {their_time / our_time:.1f} times faster")


def bare_echo(count: int) -> float:
    """Messages like a callback's go through `cat` and back, one at a time, and are written and read as JSON."""
    config = {"version": 1, "types": [], "parts": [[{"number": ["1", 512]}, []], [{"object": {"keys": ["n"]}}, []]]}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat:
        assert cat.stdin and cat.stdout
        started = time.perf_counter()
        for number in range(count):
            params = {"evaluation": "1", "call": number, "address": f"a_b.c[{number}]", "config": config}
            body = json.dumps({"jsonrpc": "2.0", "id": number, "method": "resolve", "params": params}).encode()
            cat.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            cat.stdin.flush()
            length, _ = int(cat.stdout.readline().split(b":")[1]), cat.stdout.readline()
            json.loads(cat.stdout.read(length))
        return time.perf_counter() - started


def callbacks(count: int) -> None:
    main = f'resource "a_b" "c" {{\n count = {count}\n n = count.index\n}}\noutput "sum" {{ value = sum(a_b.c[*].id) }}'
    expected = {"sum": count * (count - 1) // 2}

    def resolve(request: nigari.Request | nigari.AsyncRequest) -> dict[str, int]:
        return {"id": request.config["n"]}

    def blocking() -> None:
        with nigari.Engine() as engine:
            assert engine.evaluate(files={"main.tf": main}, phase="apply", resolve=resolve).outputs() == expected

    async def awaiting() -> None:
        async with nigari.AsyncEngine() as engine:
            evaluation = await engine.evaluate(files={"main.tf": main}, phase="apply", resolve=resolve)
            assert await evaluation.outputs() == expected

    echo = min(bare_echo(count) for _ in range(5))
    print(f"{count:,} callbacks, each of which reads a value and returns one (target: under 3 times the echo)")
    print(f"  bare echo {echo:6.2f} s")
    for name, run in (("blocking", blocking), ("asyncio", lambda: asyncio.run(awaiting()))):
        seconds = min(measured(run)[0] for _ in range(5))
        print(f"  {name:9} {seconds:6.2f} s: {seconds / echo:.1f} times the echo")


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def evaluations(count: int) -> None:
    """Each has another variable; every other one is held and released, and calls back."""
    main = 'variable "v" {}\nresource "a_b" "c" {\n count = 5\n name = "${var.v}-${count.index}"\n}'
    print(f"{count:,} evaluations in a row (target: flat memory)")
    with nigari.Engine() as engine:
        started = time.perf_counter()
        for number in range(1, count + 1):
            if number % 2:
                plan = engine.plan(files={"main.tf": main}, variables={"v": number})
            else:
                plan = engine.evaluate(files={"main.tf": main}, variables={"v": number}, resolve=lambda _: None).plan()
            assert plan.resources[4].values == {"name": f"{number}-4"}
            if number % max(count // 5, 1) == 0:
                memory = f"server {megabytes(engine.pid):.1f} MB, Python {megabytes(os.getpid()):.1f} MB"
                print(f"  after {number:6,}: {time.perf_counter() - started:5.1f} s, {memory}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", type=Path, required=True, help="the conformance suite's real/ folder")
    parser.add_argument("--repos", type=Path, required=True, help="the repositories that the suite needs")
    parser.add_argument("--only", default="", help="take only the examples whose name holds this text")
    parser.add_argument("--count", type=int, default=10_000, help="of callbacks, and of evaluations")
    options = parser.parse_args()
    sys.dont_write_bytecode = True
    callbacks(options.count)
    evaluations(options.count)
    public_examples(options.suite.resolve(), options.repos, options.only)


if __name__ == "__main__":
    main()
