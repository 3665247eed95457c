"""Plans against a state, and a second, smaller apply."""

import json
from pathlib import Path
from typing import Any

import pytest

import nigari

MAIN = """
variable "sizes" {}
resource "cloud_disk" "d" {
  for_each = var.sizes
  size     = each.value
  zone     = each.key == "moves" ? each.value : 0
}
"""


def stored(type_name: str, attributes: dict[str, Any]) -> bytes:
    provider = "terraform.io/builtin/terraform" if type_name == "terraform_data" else "example.com/acme/cloud"
    resource = {"mode": "managed", "type": type_name, "name": "a", "provider": f'provider["{provider}"]'}
    instances = [{"schema_version": 0, "attributes": attributes}]
    return json.dumps({"version": 4, "resources": [resource | {"instances": instances}]}).encode()


def test_a_host_keeps_a_state_and_applies_only_what_changes(engine: nigari.Engine) -> None:
    applied: list[object] = []

    def resolve(request: nigari.Request) -> nigari.Response | None:
        if request.phase == "apply":
            applied.append(request.key)
            return nigari.Response({"id": f"id-{request.key}"}, private=b"\xff")
        if request.prior is None:
            return None
        assert request.prior.private == b"\xff"
        return nigari.Response({"id": request.prior.value["id"]}, requires_replace=[["zone"]])

    def run(state: nigari.State | None, **sizes: int) -> tuple[nigari.Plan, nigari.State]:
        options: nigari.Options = {"files": {"main.tf": MAIN}, "variables": {"sizes": sizes}, "resolve": resolve}
        with engine.evaluate(**options | nigari.Options(state=state or nigari.State.empty())) as planning:
            plan = planning.plan(include=["changes", "steps"])
            done = engine.evaluate(**options | nigari.Options(apply=planning)).plan(include=["next_state"])
        assert plan.diagnostics == done.diagnostics == []
        return plan, nigari.State.loads(done.next_state.dumps())

    _, state = run(None, goes=1, grows=1, moves=1, stays=1)
    applied.clear()
    plan, state = run(state, grows=2, moves=2, stays=1)
    actions = {"goes": "delete", "grows": "update", "moves": "delete_then_create", "stays": "no_op"}
    assert {it.key: it.action for it in plan.changes} == actions and sorted(map(str, applied)) == ["grows", "moves"]
    assert {it.change.key for it in plan.steps if it.stage != "apply"} == {"goes", "moves"}
    assert not run(state, grows=2, moves=2, stays=1)[0].has_changes


def test_a_state_file_is_read_and_its_values_are_not_printed(engine: nigari.Engine, tmp_path: Path) -> None:
    (tmp_path / "state").write_bytes(stored("cloud_disk", {"id": "d1", "body": "hunter2"}))
    [change] = engine.plan(files={"main.tf": ""}, state=tmp_path / "state").changes
    assert (change.action, change.before["body"]) == ("delete", "hunter2")
    assert "hunter2" not in f"{change} {change.before} {change.shown_before}"
    with pytest.raises(nigari.InputError):
        engine.plan(files={"main.tf": ""}, state=b"")


def test_replace_and_destroy(engine: nigari.Engine) -> None:
    files, state = {"main.tf": 'resource "terraform_data" "a" {}'}, stored("terraform_data", {"id": "1"})
    assert engine.plan(files=files, state=state).changes[0].action == "no_op"
    assert engine.plan(files=files, state=state, replace=["terraform_data.a"]).changes[0].reason == "replace_by_request"
    assert engine.plan(files=files, state=state, destroy=True).changes[0].action == "delete"


def test_a_refresh_finds_that_an_object_is_gone(engine: nigari.Engine) -> None:
    main = 'terraform {\n required_providers { cloud = { source = "example.com/acme/cloud" } }\n}\n'
    plan = engine.plan(
        files={"main.tf": main + 'resource "cloud_disk" "a" {}'},
        state=stored("cloud_disk", {"id": "d1"}),
        refresh=True,
        object=lambda request: nigari.Response(absent=True) if request.task == "refresh" else None,
    )
    assert ([it.action for it in plan.drift], [it.action for it in plan.changes]) == (["delete"], ["create"])


def test_a_state_that_is_no_text_is_an_input_error_that_does_not_hold_it() -> None:
    with pytest.raises(nigari.InputError, match="byte 7") as raised:
        nigari.plan(files={"main.tf": ""}, state=b"hunter2\xff")
    assert "hunter2" not in repr(raised.value)


def test_a_workspace_tells_of_objects_that_lose_their_block(engine: nigari.Engine) -> None:
    main, state = 'resource "terraform_data" "a" {}', stored("terraform_data", {"id": "i"})
    with engine.workspace(files={"main.tf": main}, state=state) as workspace:
        assert workspace.update().leftovers == []
        [gone] = workspace.update(files={"main.tf": "locals {}"}).leftovers
        assert (gone.address, gone.action) == ("terraform_data.a", "delete")
        assert workspace.update(revert="main.tf").former_leftovers == [gone]
