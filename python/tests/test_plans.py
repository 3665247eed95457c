"""Options, whole plans and lazy questions."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import nigari

ECHO = """
variable "v" { default = "default" }
output "v" { value = var.v }
"""

MAIN = """
variable "env" {}
resource "cloud_network" "main" { name = "net-${var.env}" }
resource "cloud_route" "to" { for_each = toset(cloud_network.main.zones) }
module "disk" {
  source = "./disk"
  count  = 2
}
"""
FILES = {"main.tf": MAIN, "disk/main.tf": 'resource "cloud_disk" "this" { size = 1.5 }'}


@pytest.fixture
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.chdir(tmp_path)
    (tmp_path / "infra").mkdir()
    (tmp_path / "infra/main.tf").write_text(ECHO)
    return tmp_path


def test_a_plan_lists_instances_and_placeholders() -> None:
    plan = nigari.plan(files=FILES, variables={"env": "prod"}, include=["details", "document"])
    network, route, disk, _ = plan.resources
    assert (network.address, network.values) == ("cloud_network.main", {"name": "net-prod"})
    assert (disk.module, disk.type, disk.values) == ("module.disk[0]", "cloud_disk", {"size": 1.5})
    assert str(disk.range) == "disk/main.tf:1:1"
    assert route.placeholder and route.needs[0].address == "cloud_network.main.zones" and not plan.complete
    assert route.details.waits_for == ["cloud_network.main"]
    assert json.loads(plan.document)["instance_count"] == plan.instance_count == 3


def test_a_mistake_is_data_beside_the_rest() -> None:
    files = {"main.tf": ECHO + 'output "bad" { value = local.absent }'}
    plan = nigari.plan(files=files)
    [error] = plan.errors
    assert plan.has_errors and plan.outputs["v"] == "default"
    assert error.range and error.range.start.line == 4 and str(error).startswith("main.tf:4:")
    assert json.loads(json.dumps(error.as_dict()))["code"] == error.code
    assert not nigari.validate(files=files) and nigari.validate(files=FILES).valid


def test_each_source_of_variables_has_its_rank(engine: nigari.Engine, folder: Path) -> None:
    (folder / "a.tfvars").write_text('v = "file"')
    ranked: list[tuple[nigari.PlanOptions, str]] = [
        ({}, "default"),
        ({"environment": {"TF_VAR_v": "environment"}}, "environment"),
        ({"variable_files": ["a.tfvars"]}, "file"),
        ({"variable_texts": {"v": "text"}}, "text"),
        ({"variables": {"v": "value"}}, "value"),
    ]
    options: nigari.PlanOptions = {}
    for more, expected in ranked:
        options |= more
        assert engine.plan("infra", **options).outputs == {"v": expected}


def test_files_in_memory_have_paths_as_on_a_disk(engine: nigari.Engine) -> None:
    main = ECHO + 'output "bytes" { value = filebase64("blob") }'
    files: dict[str, str | bytes] = {"infra/main.tf": main, "infra/blob": b"\xff\x00", "a.tfvars": 'v = "file"'}
    assert engine.plan("infra", files=files, variable_files=["a.tfvars"]).outputs == {"v": "file", "bytes": "/wA="}


def test_mocks_limits_and_stacks(engine: nigari.Engine, folder: Path) -> None:
    mock = 'override_resource {\n target = cloud_network.main\n values = { zones = ["a"] }\n}'
    assert engine.plan(files=FILES, variables={"env": "a"}, mocks={"m.hcl": mock}).complete
    assert [it.code for it in engine.plan(files=FILES, limits={"nodes": 1}).errors] == ["node_limit"]
    assert [it.directory for it in engine.stacks().stacks] == [str(folder / "infra")]


def test_a_wrong_option_raises(engine: nigari.Engine) -> None:
    with pytest.raises(TypeError, match="partail"):
        engine.plan(partail=True)  # type: ignore[call-arg]
    with pytest.raises(nigari.InputError) as raised:
        engine.plan(files=FILES, mocks={"m.hcl": "{"})
    assert str(raised.value.diagnostics[0].range).startswith("m.hcl:1:")
    with pytest.raises(AttributeError, match="include"):
        _ = engine.plan(files=FILES).document


def test_questions_evaluate_only_what_they_need(engine: nigari.Engine) -> None:
    with engine.evaluate(files=FILES, variables={"env": "prod"}) as evaluation:
        assert evaluation.evaluate("upper(var.env)").value == "PROD"
        assert evaluation.children() == ["module.disk[0]", "module.disk[1]"]
        assert evaluation.progress().finished == 0
        [address] = evaluation.resources(module="module.disk[1]")
        assert evaluation.resource(address).values == {"size": 1.5}
        assert evaluation.prevent_destroy(address).value is False
        assert evaluation.why("cloud_route.to[*]")[1].address == "cloud_network.main.zones"
        assert len(list(evaluation.walk())) == 4
        with pytest.raises(nigari.NotFoundError):
            evaluation.resource("cloud_disk.absent")
    with pytest.raises(nigari.CancelledError):
        evaluation.outputs()


def test_a_walk_that_may_have_missed_something_raises_at_its_end(engine: nigari.Engine) -> None:
    main = 'resource "a_b" "c" {}\nmodule "m" { source = "acme/absent/cloud" }'
    walk = engine.evaluate(files={"main.tf": main}, partial=True).walk()
    assert next(walk) == "a_b.c"
    with pytest.raises(nigari.IncompleteError):
        next(walk)


def test_events_begin_when_they_are_asked_for(engine: nigari.Engine) -> None:
    evaluation = engine.evaluate(files=FILES, variables={"env": "prod"})
    events, plan = evaluation.events(), evaluation.plan()
    finished = {event.instance.address for event in events if event.kind == "finished"}
    assert finished == {instance.address for instance in plan.resources}


def test_threads_share_an_engine(engine: nigari.Engine) -> None:
    def echo(number: int) -> object:
        return engine.plan(files={"main.tf": ECHO}, variables={"v": "x" * number}).outputs["v"]

    lengths = [(1 << 18) * (at % 5 == 0) + at for at in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(echo, lengths)) == ["x" * length for length in lengths]


def test_a_workspace_follows_its_edits_and_the_disk(engine: nigari.Engine, folder: Path) -> None:
    finished: list[None] = []
    with engine.workspace("infra", finish=lambda: finished.append(None)) as workspace:
        [added] = workspace.update(files={"more.tf": 'resource "a_b" "c" { v = [var.v] }'}).instances
        changes = workspace.update(variables={"v": 2})
        assert (changes.instances[0].values, changes.previous) == ({"v": [2]}, [added])
        (folder / "infra/main.tf").write_text(ECHO.replace('"default"', "3"))
        changes = workspace.update(revert=["more.tf"], unset=["v"])
        assert (changes.removed, changes.diagnostics, workspace.outputs()) == (["a_b.c"], [], {"v": 3})
        assert len(finished) >= 3


def test_targets_inputs_and_decisions(engine: nigari.Engine) -> None:
    files = FILES | {"main.tf": MAIN.replace('"net-${var.env}"', 'var.env == "prod" ? "a" : "b"')}
    given = {"env": "prod", "other": 1}
    evaluation = engine.evaluate(
        files=files, variables=given, allow_undeclared=True, targets=["cloud_network.main"], record_decisions=True
    )
    assert [it.address for it in evaluation.plan().resources] == ["cloud_network.main"]
    assert (evaluation.inputs(), evaluation.module_directories()) == (given, {"": ".", "module.disk": "disk"})
    assert [(it.range and it.range.start.line, it.outcome) for it in evaluation.decisions()] == [(3, True)]
    hidden = engine.plan(
        files={"main.tf": ECHO.replace('variable "v"', 'variable "token"').replace("var.v", "var.token")},
        hide_by_name=True,
    )
    assert repr(hidden.outputs) == "{'v': (hidden)}"


def test_one_name_is_not_taken_for_its_letters(engine: nigari.Engine) -> None:
    main = 'variable "size" { default = 1 }\noutput "o" { value = var.size }'
    with engine.workspace(files={"main.tf": main}) as workspace:
        workspace.update(files={"main.tf": main.replace("var.size", "-var.size")}, variables={"size": 2})
        workspace.update(revert="main.tf", unset="size")
        assert workspace.outputs() == {"o": 1}
