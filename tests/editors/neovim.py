"""Headless Neovim, set up with the very lines that docs/editors.md gives."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import pynvim

REPOSITORY = Path(__file__).resolve().parents[2]
# It only turns a hang into a failure.
DEADLINE_SECONDS = 120

T = TypeVar("T")


def eventually(find: Callable[[], T], holds: Callable[[T], object] = bool) -> T:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not holds(found := find()):
        assert time.monotonic() < deadline, found
        time.sleep(0.05)
    return found


class Neovim:
    """In a marked text, a bar stands for the cursor. Nothing is ever saved."""

    def __init__(self) -> None:
        self.nvim = pynvim.attach("child", argv=["nvim", "--embed", "--headless", "--clean", "-n"])
        set_up = re.search(r"```lua\n(.*?)```", (REPOSITORY / "docs/editors.md").read_text(), re.DOTALL)
        assert set_up
        self.nvim.exec_lua(set_up[1])
        self.nvim.exec_lua("vim.lsp.config('nigari', { on_exit = function(status) vim.g.status = status end })")

    def edit(self, path: Path) -> None:
        self.nvim.command(f"edit {self.nvim.funcs.fnameescape(str(path))}")
        eventually(lambda: self.nvim.exec_lua("return #vim.lsp.get_clients({ bufnr = 0 })"))

    def configure(self, **settings: object) -> None:
        notify = "vim.lsp.get_clients()[1]:notify('workspace/didChangeConfiguration', ...)"
        self.nvim.exec_lua(notify, {"settings": {"nigari": settings}})

    def move(self, marked: str) -> None:
        lead, piece = marked.split("|")[0], marked.replace("|", "")
        row, line = next((row, line) for row, line in enumerate(self.nvim.current.buffer, 1) if piece in line)
        self.nvim.command("set virtualedit=onemore")
        self.nvim.current.window.cursor = (row, len((line[: line.index(piece)] + lead).encode()))

    def replace(self, old: str, new: str) -> None:
        self.move(f"|{old}")
        row, column = self.nvim.current.window.cursor
        self.nvim.api.buf_set_text(0, row - 1, column, row - 1, column + len(old.encode()), [new])

    def ask(self, method: str, marked: str) -> Any:
        self.move(marked)
        request = """
            local method, patience = ...
            local client = vim.lsp.get_clients({ bufnr = 0 })[1]
            local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
            params.context = { includeDeclaration = false, triggerKind = 1 }
            return client:request_sync(method, params, patience, vim.api.nvim_get_current_buf())
        """
        return self.nvim.exec_lua(request, f"textDocument/{method}", DEADLINE_SECONDS * 1000)["result"]

    def hover(self, marked: str) -> str:
        return "\n".join(self.ask("hover", marked)["contents"]["value"].splitlines()[1:-1])

    def completions(self, marked: str) -> dict[str, str]:
        return {item["label"]: item.get("detail", "") for item in self.ask("completion", marked)["items"]}

    def references(self, marked: str) -> list[str]:
        return [place["uri"] for place in self.ask("references", marked)]

    def jump(self, marked: str) -> tuple[Path, str]:
        """Goes to the definition, and gives its file and the line from the cursor on."""
        self.move(marked)
        before = self.nvim.current.buffer.name
        self.nvim.exec_lua("vim.lsp.buf.definition()")
        path = eventually(lambda: self.nvim.current.buffer.name, lambda name: name != before)
        self.edit(Path(path))
        return Path(path), self.nvim.current.line[self.nvim.current.window.cursor[1] :]

    def hints(self) -> list[str]:
        return [it["inlay_hint"]["label"] for it in self.nvim.exec_lua("return vim.lsp.inlay_hint.get({ bufnr = 0 })")]

    def diagnostics(self) -> list[tuple[str, str]]:
        """The code of each, and the text that is underlined on its first line."""
        lines = [line.encode() for line in self.nvim.current.buffer]
        found = self.nvim.exec_lua("return vim.diagnostic.get(0)")
        return [(it["code"], lines[it["lnum"]][it["col"] : it["end_col"]].decode()) for it in found]

    def quit(self) -> int:
        """Stops the server, and gives its exit status."""
        self.nvim.exec_lua("vim.lsp.get_clients()[1]:stop()")
        eventually(lambda: "status" in self.nvim.vars)
        status: int = self.nvim.vars["status"]
        with suppress(EOFError):
            self.nvim.quit()
        return status
