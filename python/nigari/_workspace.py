"""An evaluation that is edited, and evaluated again only as far as each edit reaches."""

import os
from collections.abc import Iterable, Mapping

from ._asking import Question, question
from ._connection import Message
from ._evaluation import AsyncEvaluation, Evaluation, Questions
from ._lossless import encode
from ._options import Path, content, texts
from ._plans import Change
from ._results import Diagnosed, Instance
from ._values import Value


class Changes(Diagnosed):
    """Against the last `update`; in the first, every instance is new. The diagnostics are all that there are."""

    instances: list[Instance]
    """Those that are new or different."""
    previous: list[Instance]
    """What those that are different or removed were."""
    removed: list[str]
    leftovers: list[Change]
    """Against a state, what becomes of the objects that no instance has, where that is new or different."""
    former_leftovers: list[Change]
    """What was to become of those that are left over no more."""
    nodes_run: int


class _Edits(Questions):
    @question
    def update(
        self,
        *,
        files: Mapping[str, str | bytes | None] | None = None,
        revert: Iterable[Path] = (),
        variables: Mapping[str, Value] | None = None,
        unset: Iterable[str] = (),
    ) -> Question[Changes]:
        """Reads the disk again, with these edits and the earlier ones over it. Questions that wait are cancelled.

        `files` are kept in memory, by their paths from the root module; None hides one. `revert` and `unset` forget
        the earlier edits of files and variables.
        """
        params: Message = {
            "evaluation": self._name,
            "files": {os.fspath(path): None if it is None else content(it) for path, it in (files or {}).items()},
            "revert": texts(revert),
            "variables": dict.fromkeys(texts(unset)) | {name: encode(it) for name, it in (variables or {}).items()},
        }
        return Question("workspace/update", params, Changes)


class Workspace(_Edits, Evaluation):
    """From `Engine.workspace`. Its questions are answered by its latest update."""


class AsyncWorkspace(_Edits, AsyncEvaluation):
    """From `AsyncEngine.workspace`."""
