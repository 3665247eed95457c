"""Python as the host, blocking and with asyncio. Barriers order each scenario, and nothing sleeps."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest

import nigari

NETWORKS = {
    "main.tf": """
    resource "cloud_network" "main" {
      count = 4
      size  = count.index
    }
    resource "cloud_route" "to" { for_each = toset(cloud_network.main[*].id) }
    output "size" { value = cloud_network.main[3].size }
    """
}
LOOP = {"main.tf": 'resource "a_b" "first" {}\nresource "a_b" "second" { after = a_b.first.id }'}


def assert_applied(plan: nigari.Plan) -> None:
    assert [it.key for it in plan.resources] == [0, 1, 2, 3, "n0", "n1", "n2", "n3"]
    assert plan.resources[3].values == {"id": "n3", "size": 3}
    assert (plan.outputs, plan.diagnostics) == ({"size": 3}, [])


def test_callbacks_run_at_once_and_decide_later_instances() -> None:
    barrier = threading.Barrier(4, timeout=60)

    def create(request: nigari.Request) -> dict[str, Any]:
        barrier.wait()
        return {"id": f"n{request.key}"}

    assert_applied(nigari.plan(files=NETWORKS, phase="apply", resolve=create))


def test_coroutines_run_at_once_and_decide_later_instances() -> None:
    async def main() -> nigari.Plan:
        barrier = asyncio.Barrier(4)

        async def create(request: nigari.AsyncRequest) -> dict[str, Any]:
            await barrier.wait()
            assert len((await request.details()).requires) == (4 if request.type == "cloud_route" else 0)
            return {"id": f"n{request.key}"}

        async with nigari.AsyncEngine() as engine:
            return await engine.plan(files=NETWORKS, phase="apply", resolve=create)

    assert_applied(asyncio.run(main()))


@pytest.mark.parametrize("way", ["own handle", "outer handle", "other thread"])
def test_a_loop_through_a_callback_is_a_cycle(engine: nigari.Engine, way: str) -> None:
    def resolve(request: nigari.Request) -> None:
        if way == "other thread":
            with ThreadPoolExecutor() as pool:
                pool.submit(request.evaluation.resource, "a_b.second").result()
        (request.evaluation if way == "own handle" else evaluation).resource("a_b.second")

    with engine.evaluate(files=LOOP, resolve=resolve, concurrency=1) as evaluation:
        assert [it.cycle for it in evaluation.plan().errors] == [["a_b.first", "a_b.second"]]


def test_a_loop_through_a_coroutine_is_a_cycle() -> None:
    async def main() -> None:
        async def resolve(_: nigari.AsyncRequest) -> None:
            await asyncio.create_task(evaluation.resource("a_b.second"))

        async with nigari.AsyncEngine() as engine:
            evaluation = await engine.evaluate(files=LOOP, resolve=resolve)
            events = await evaluation.events()
            assert [it.cycle for it in (await evaluation.plan()).errors] == [["a_b.first", "a_b.second"]]
            assert [it.members async for it in events if it.kind == "cycle"] == [["a_b.first", "a_b.second"]]
            assert {address async for address in evaluation.walk()} == {"a_b.first", "a_b.second"}

    asyncio.run(main())


def test_cancelling_a_task_cancels_its_callbacks() -> None:
    async def main() -> None:
        began, ended, finished = asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def resolve(_: nigari.AsyncRequest) -> None:
            began.set()
            try:
                await asyncio.Future()
            finally:
                ended.set()

        async with nigari.AsyncEngine() as engine:
            planning = asyncio.create_task(engine.plan(files=LOOP, resolve=resolve, finish=finished.set))
            await began.wait()
            planning.cancel()
            await asyncio.wait_for(asyncio.gather(ended.wait(), finished.wait()), 60)
            assert (await engine.status()).evaluations == 0

    asyncio.run(main())


def test_a_failure_is_a_diagnostic_on_its_instance_with_no_secret_in_it(engine: nigari.Engine) -> None:
    def resolve(request: nigari.Request) -> Any:
        if request.key == 0:
            raise RuntimeError(f"refused {request.config['login'].reveal()}")
        answers = [{"id": object()}, nigari.Response(problems=[nigari.Problem("Too big", path=["size"])]), None]
        return answers[int(request.key or 0) - 1]

    main = 'resource "a_b" "c" {\n count = 4\n size = 9\n login = sensitive("hunter2")\n}'
    plan = engine.plan(files={"main.tf": main}, resolve=resolve)
    assert [it.outcome for it in plan.resources] == ["failed", "failed", "failed", "resolved"]
    said = "\n".join(map(str, plan.errors))
    assert "RuntimeError: refused" in said and "main.tf:3:" in said and "hunter2" not in said


def test_functions_modules_and_providers(engine: nigari.Engine) -> None:
    main = """
    terraform {
      required_providers { cloud = { source = "acme/cloud" } }
    }
    module "m" { source = "acme/disk/cloud" }
    resource "cloud_disk" "d" { size = "7" }
    output "all" { value = [acme::add(1, "2"), acme::twice([module.m.name]), provider::cloud::shout("a")] }
    """
    plan = engine.plan(
        files={"main.tf": main, "kept/main.tf": 'output "name" { value = "m" }'},
        module_source=lambda request: "kept" if request.path == ["m"] else None,
        functions={
            "acme::add": nigari.Function(lambda a, b: a + b, ["number", "number"]),
            "acme::twice": lambda a: a * 2,
        },
        schema=lambda request: {"attributes": {"size": {"type": "number"}}} if request.type else {},
        validate=lambda request: [nigari.Problem("Small", severity="warning")] if request.type else [],
        provider_function=lambda call: call.arguments[0].upper(),
    )
    assert [it.summary for it in plan.diagnostics] == ["Small"]
    assert (plan.outputs["all"], plan.resources[0].values) == ([3, ["m", "m"], "A"], {"size": 7})


def test_a_function_may_ask_questions_and_a_loop_through_one_is_a_cycle(engine: nigari.Engine) -> None:
    main = 'locals {\n a = ask("local.b")\n b = local.a\n}\noutput "o" { value = ask("1 + 1") }'
    evaluation: nigari.Evaluation = engine.evaluate(
        files={"main.tf": main}, functions={"ask": lambda text: evaluation.evaluate(text).value}
    )
    plan = evaluation.plan()
    assert (plan.outputs, [it.cycle for it in plan.errors]) == ({"o": 2}, [["local.a", "local.b"]])
