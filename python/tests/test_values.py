"""Values on their way in and out, and what may and may not be done with them."""

import json
import operator
import random
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import pytest

import nigari

MAIN = """
variable "token" {
  default   = "hunter2"
  sensitive = true
}
resource "cloud_user" "admin" {
  name     = "root"
  password = "swordfish"
  login    = { key = var.token }
  tags     = { team = "a", blank = "" }
}
resource "cloud_group" "all" { members = [cloud_user.admin.id] }
"""


def same(engine: nigari.Engine, value: Any) -> Any:
    answer = engine.expression("it", it=value)
    assert answer.diagnostics == []
    return answer.value


def random_value(chance: random.Random, depth: int) -> Any:
    makers: list[Callable[[], Any]] = [
        lambda: chance.choice([None, True, False, "", "é\U0001f600\n\0"]),
        lambda: chance.randrange(-(10 ** chance.randrange(1, 200)), 10**20),
        lambda: chance.uniform(-1, 1) * 10.0 ** chance.randrange(-300, 10),
        lambda: [random_value(chance, depth - 1) for _ in range(chance.randrange(4))],
        lambda: {f"k{at}": random_value(chance, depth - 1) for at in range(chance.randrange(4))},
    ]
    return chance.choice(makers if depth else makers[:3])()


def test_plain_values_come_back_as_they_went(engine: nigari.Engine) -> None:
    chance = random.Random(18)
    values = [random_value(chance, 3) for _ in range(300)]
    assert json.dumps(same(engine, values)) == json.dumps(values)


def test_a_fraction_is_the_one_that_the_language_reads_from_its_digits(engine: nigari.Engine) -> None:
    chance = random.Random(18)
    numbers = [0.1, -0.5, 1e23, 1e-7, Decimal("0.1234567890123456789012345"), *(chance.random() for _ in range(100))]
    differences = ", ".join(f"given[{at}] - ({number})" for at, number in enumerate(numbers))
    assert engine.expression(f"[{differences}]", given=numbers).value == [0] * len(numbers)


def test_types_and_marks_travel_both_ways(engine: nigari.Engine) -> None:
    ty = ["object", {"a": ["list", "string"], "b": ["tuple", ["bool", "dynamic"]]}]
    assert same(engine, nigari.Unknown(ty)).type == ty
    assert engine.expression("issensitive(it)", it=nigari.Secret("a")).value is True
    assert engine.expression('it == toset(["a", "b"])', it={"b", "a"}).value is True
    assert same(engine, float("-inf")) == float("-inf")
    for wrong in (object(), {1: 2}, {1, "a"}, float("nan")):
        with pytest.raises((TypeError, ValueError)):
            same(engine, wrong)


DECISIONS: list[Callable[[Any], object]] = [
    bool,
    len,
    list,
    int,
    hash,
    operator.not_,
    lambda it: it == "public-read",
    lambda it: operator.ne("private", it),
    lambda it: it < 3,
    lambda it: it in ("a", "b"),
    lambda it: it in {"a", "b"},
    lambda it: "0.0.0.0/0" in it,
    lambda it: "0.0.0.0/0" in [it],
    lambda it: {"a": [it]} == {"a": [1]},
    lambda it: it["Name"] == "a",
    lambda it: bool(it.get("Name", False)),
    lambda it: it.items(),
    lambda it: f"arn:{it}",
    lambda it: "arn:" + it,
    lambda it: str(it) == "true",
    lambda it: str(it).lower(),
    lambda it: "public" in str(it),
    lambda it: nigari.Secret(it) == "a",
]


@pytest.mark.parametrize("decide", DECISIONS)
def test_an_unknown_decides_nothing(decide: Callable[[Any], object]) -> None:
    with pytest.raises(nigari.UnknownError):
        decide(nigari.Unknown())


def test_an_unknown_can_be_found_and_printed(engine: nigari.Engine, capsys: pytest.CaptureFixture[str]) -> None:
    values = engine.plan(files={"main.tf": MAIN}).resources[0].values
    assert not nigari.is_known(values) and isinstance(values["members"][0], nigari.Unknown)
    print(values, values["members"][0])
    assert capsys.readouterr().out == "{'members': [(unknown)]} (unknown)\n"


def test_a_secret_is_never_printed_but_can_be_judged(engine: nigari.Engine) -> None:
    plan = engine.plan(files={"main.tf": MAIN})
    values = plan.resources[1].values
    password, key = values["password"], values["login"]["key"]
    printed = f"{plan} {plan.resources} {values} {password} {key!s} {key[:3]} {list(key)}"
    assert "hunter2" not in printed and "swordfish" not in printed and "hun" not in printed
    assert (repr(password), repr(key)) == ("(hidden)", "(sensitive)")
    assert password == "swordfish" and key in {"hunter2"} and len(key) == 7
    assert type(key.reveal()) is str and nigari.reveal(values)["login"] == {"key": "hunter2"}
    assert engine.expression("sensitive(null)").value is None
    with pytest.raises(TypeError):
        json.dumps(values)


def test_what_a_data_source_read_is_not_printed(engine: nigari.Engine) -> None:
    plan = engine.plan(files={"main.tf": 'data "vault_entry" "a" {}'}, resolve=lambda _: {"body": "hunter2"})
    assert plan.resources[0].values["body"] == "hunter2" and "hunter2" not in repr(plan.resources)


def test_what_is_only_as_written_says_so_and_may_have_more(engine: nigari.Engine) -> None:
    evaluation = engine.evaluate(files={"main.tf": MAIN})
    name, tags = evaluation.evaluate("[cloud_user.admin.name, cloud_user.admin.tags]").value
    assert name == "root" and nigari.is_open(name) and nigari.is_open(tags["team"]) and not nigari.is_open("root")
    assert not any(map(nigari.is_known, (tags["blank"], tags["owner"], tags.get("owner"))))
    with pytest.raises(nigari.UnknownError):
        _ = "owner" in tags
    assert not nigari.is_known(engine.expression('it == "root"', it=name).value)
