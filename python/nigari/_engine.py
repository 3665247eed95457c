"""The engine: one process, whose evaluations share its threads and its compiled modules."""

import os
import weakref
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar, Unpack

from ._asking import Asker, Awaiting, Blocking, Question, question, running_call
from ._callbacks import register
from ._connection import Connection, Message, find_program
from ._diffs import Comparison, Diff
from ._evaluation import AsyncEvaluation, Evaluation, Questions, parts
from ._lossless import encode
from ._options import DiffOptions, Options, Path, PlanOptions, diff_to_wire, to_wire
from ._plans import Plan
from ._results import Evaluated, Stacks, Status, Validation
from ._values import Value
from ._workspace import AsyncWorkspace, Workspace

T = TypeVar("T")
Q = TypeVar("Q", bound=Questions)


class _Engine(Asker):
    def __init__(self, *, threads: int | None = None, program: Path | None = None) -> None:
        """Starts `nigari serve`, which ends with `close`, with the last reference to this, or with this process."""
        flags = [] if threads is None else [f"--threads={threads}"]
        self._connection = Connection([os.fspath(program or find_program()), "serve", *flags])
        weakref.finalize(self, self._connection.close)

    @property
    def pid(self) -> int:
        return self._connection.process.pid

    def _prepare(self, directory: Path, options: Mapping[str, Any]) -> tuple[Message, Callable[[], None]]:
        """The parameters that start an evaluation, and what to call when its callbacks are over."""
        name, wire = str(next(self._connection.numbers)), to_wire(directory, options)
        wire["apply"] = self._name_of(options.get("apply"))
        announced, forget = register(self, name, options)
        return {"evaluation": name, "options": wire | announced}, forget

    def _name_of(self, evaluation: Questions | None) -> str | None:
        if evaluation and evaluation._connection is not self._connection:
            raise ValueError("the evaluation belongs to another engine")
        return evaluation._name if evaluation else None

    def _plan(self, directory: Path, options: Mapping[str, Any], include: list[str], read: type[T]) -> Question[T]:
        params, forget = self._prepare(directory, options)
        return Question("plan", params | {"include": include}, read, forget)

    def _evaluate(self, directory: Path, options: Options, kind: type[Q], method: str = "evaluate") -> Question[Q]:
        params, forget = self._prepare(directory, options)
        evaluation = kind(self._connection, params["evaluation"])._own(self, forget)
        return Question(method, params, lambda _: evaluation)

    @question
    def plan(self, directory: Path = ".", **options: Unpack[PlanOptions]) -> Question[Plan]:
        """Evaluates and checks everything."""
        include = parts(options.pop("include", ()))
        if any(options.get(name) for name in ("state", "refresh", "replace", "destroy")):
            include.append("changes")
        return self._plan(directory, options, include, Plan)

    @question
    def validate(self, directory: Path = ".", **options: Unpack[Options]) -> Question[Validation]:
        """Checks a configuration for any input: every root variable is unknown."""
        return self._plan(directory, {**options, "phase": "validate"}, [], Validation)

    @question
    def diff(self, first: Path = ".", second: Path | None = None, /, **options: Unpack[DiffOptions]) -> Question[Diff]:
        """What an edit will do: `diff(BEFORE, AFTER)` for two folders, `diff(FOLDER, base=REVISION)` in git."""
        return Question("diff", diff_to_wire(first, second, options), Diff)

    @question
    def compare(self, before: Questions | None, after: Questions | None) -> Question[Comparison]:
        """The diff of two of this engine's evaluations that are `traced`. None is a stack that does not exist."""
        params = {"before": self._name_of(before), "after": self._name_of(after), "call": running_call(self)}
        return Question("evaluation/diff", params, Comparison)

    @question
    def stacks(self, directory: Path = ".") -> Question[Stacks]:
        """The root modules of a repository, and the stacks that `nigari.hcl` names, with absolute paths."""
        return Question("stacks", {"directory": os.path.abspath(directory)}, Stacks)

    @question
    def expression(self, expression: str, /, **values: Value) -> Question[Evaluated[Value]]:
        """Evaluates an expression with no configuration. `values` gives what its names stand for."""
        params = {"expression": expression, "values": {name: encode(it) for name, it in values.items()}}
        return Question("language/evaluate", params, lambda it: Evaluated(Value, it))

    @question
    def status(self) -> Question[Status]:
        return Question("status", {}, Status)

    @question
    def request(self, method: str, params: Mapping[str, Any]) -> Question[Any]:
        """Any method of the protocol, with its parameters and its result as JSON."""
        return Question(method, dict(params), lambda it: it)


class Engine(_Engine, Blocking):
    """Any thread can use it. Callbacks run on threads of its own, several at once."""

    def evaluate(self, directory: Path = ".", **options: Unpack[Options]) -> Evaluation:
        """Starts to load a configuration. Nothing is evaluated until it is asked for."""
        return self._put(lambda: self._evaluate(directory, options, Evaluation))

    def workspace(self, directory: Path = ".", **options: Unpack[Options]) -> Workspace:
        """An evaluation that can be edited."""
        return self._put(lambda: self._evaluate(directory, options, Workspace, "workspace/open"))

    def close(self) -> None:
        """Cancels everything, and waits for the process to end. Results stay valid."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncEngine(_Engine, Awaiting):
    """An `Engine` whose methods are awaited. Callbacks run as tasks of the event loop."""

    async def evaluate(self, directory: Path = ".", **options: Unpack[Options]) -> AsyncEvaluation:
        started = self._put(lambda: self._evaluate(directory, options, AsyncEvaluation))
        return await started

    async def workspace(self, directory: Path = ".", **options: Unpack[Options]) -> AsyncWorkspace:
        opened = self._put(lambda: self._evaluate(directory, options, AsyncWorkspace, "workspace/open"))
        return await opened

    async def close(self) -> None:
        import asyncio

        await asyncio.to_thread(self._connection.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def plan(directory: Path = ".", **options: Unpack[PlanOptions]) -> Plan:
    """Evaluates and checks everything, in a process that has ended by the time that this returns."""
    with Engine() as engine:
        return engine.plan(directory, **options)


def validate(directory: Path = ".", **options: Unpack[Options]) -> Validation:
    """Checks a configuration for any input: every root variable is unknown."""
    with Engine() as engine:
        return engine.validate(directory, **options)


def diff(first: Path = ".", second: Path | None = None, /, **options: Unpack[DiffOptions]) -> Diff:
    """What an edit will do: `diff(BEFORE, AFTER)` for two folders, `diff(FOLDER, base=REVISION)` in git."""
    with Engine() as engine:
        return engine.diff(first, second, **options)
