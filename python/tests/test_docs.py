"""The Python in the docs is real."""

import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_code_on_a_page_runs(
    page: str, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.chdir(CHECKOUT)
    exec("\n".join(re.findall(r"```python\n(.*?)```", Path(page).read_text(), re.DOTALL)), {})  # noqa: S102
    assert "module.network.aws_vpc." in capsys.readouterr().out
