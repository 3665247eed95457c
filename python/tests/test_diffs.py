"""Diffs of folders, revisions, files in memory and evaluations."""

import json
import subprocess
from pathlib import Path

import pytest

import nigari

BEFORE = """
variable "suffix" { default = "a" }
resource "cloud_network" "main" {}
resource "cloud_host" "web" {
  name     = "${cloud_network.main.id}-${var.suffix}"
  password = "hunter2"
}
resource "cloud_record" "web" { target = cloud_host.web.address }
"""
AFTER = BEFORE.replace('"a"', '"b"').replace("hunter2", "swordfish")
STATUSES = {"cloud_host.web": "changed", "cloud_record.web": "affected"}


def lay_out(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def statuses(diff: nigari.Diff | nigari.Comparison) -> dict[str, str]:
    return {entry.address: entry.status for entry in diff.instances}


def test_two_folders_give_what_the_command_prints(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    lay_out(tmp_path, {"old/main.tf": BEFORE, "new/main.tf": AFTER})
    diff = nigari.diff("old", "new", documents=True)
    name, password = diff.instances[0].changes
    assert statuses(diff) == STATUSES and not diff.unchanged and diff.stacks[0].directory == "new"
    assert (name.before_text, name.after_text) == ('"${cloud_network.main.id}-a"', '"${cloud_network.main.id}-b"')
    assert password.sensitive and "hunter2" not in str(vars(diff)["_json"]) and not nigari.is_known(password.after)
    printed = subprocess.check_output([nigari.find_program(), "diff", "--json", "old", "new"])
    assert json.loads(diff.stacks[0].document)["instances"] == json.loads(printed)["instances"]
    assert nigari.diff("old", "old").unchanged
    with pytest.raises(nigari.InputError):
        nigari.diff("misspelt", "new")


def test_a_revision_with_all_its_stacks(engine: nigari.Engine, tmp_path: Path) -> None:
    lay_out(tmp_path, {"app/main.tf": BEFORE, "same/main.tf": BEFORE, "gone/main.tf": BEFORE, "prod.tfvars": "a = 1"})
    for command in ("init -q", "add .", "-c user.name=test -c user.email= -c commit.gpgsign=false commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    lay_out(tmp_path, {"app/main.tf": AFTER, "new/main.tf": "{", "prod.tfvars": "a = 2"})
    (tmp_path / "gone/main.tf").unlink()

    diff = engine.diff(base="HEAD", recursive=True, working_directory=tmp_path)
    expected = {"app": "compared", "gone": "removed", "new": "added", "same": "skipped"}
    assert {stack.name: stack.status for stack in diff.stacks} == expected
    assert diff.has_errors and {it.code for it in diff.diagnostics} == {"syntax_error", "unread_variable_file"}
    assert statuses(engine.diff(tmp_path / "app", base="HEAD")) == STATUSES
    assert engine.diff(tmp_path, base="HEAD", head="HEAD", merge_base=True, recursive=True).unchanged
    with pytest.raises(nigari.InputError):
        engine.diff(tmp_path, base="absent")


def test_files_in_memory_have_stacks_and_variable_files(engine: nigari.Engine) -> None:
    manifest = 'version = 1\nstack "prod" {\n directory = "app"\n var_files = ["app/prod.tfvars"]\n}'
    before = {"nigari.hcl": manifest, "app/main.tf": BEFORE, "app/prod.tfvars": 'suffix = "c"'}
    diff = engine.diff(before_files=before, files=before | {"app/prod.tfvars": 'suffix = "d"'}, recursive=True)
    assert (statuses(diff), diff.diagnostics, [it.name for it in diff.stacks]) == (STATUSES, [], ["prod"])


def test_two_evaluations_may_differ_in_any_option(engine: nigari.Engine) -> None:
    before, after = (engine.evaluate(files={"main.tf": BEFORE}, variables={"suffix": it}, traced=True) for it in "ab")
    assert statuses(engine.compare(before, after)) == STATUSES
    assert set(statuses(engine.compare(None, after)).values()) == {"added"}
