"""The client, the server's messages and the protocol's JSON Schema agree."""

import json
import subprocess
from typing import Any

import jsonschema
import pytest

import nigari
from nigari import _connection, _record

SCHEMA = json.loads(subprocess.check_output([nigari.find_program(), "serve", "--schema"]))


RECORDS = [it for it in vars(nigari).values() if isinstance(it, type) and issubclass(it, _record.Record)]


@pytest.mark.parametrize("record", [it for it in RECORDS if it.__name__ in SCHEMA["$defs"]])
def test_a_record_has_the_keys_of_the_schema(record: type[_record.Record]) -> None:
    keys = SCHEMA["$defs"][record.__name__]["properties"].keys()
    own = {it.removesuffix("_") for it in record._readers()}
    assert own <= keys and all(hasattr(record, key) for key in keys - own - {"printable", "evaluation", "call"})


def test_every_message_fits_the_schema(monkeypatch: pytest.MonkeyPatch) -> None:
    sent: list[Any] = []
    received: list[Any] = []
    encode, decode = _connection._encode, _connection._decode

    def sending(message: Any) -> str:
        sent.append(json.loads(encode(message)))
        return encode(message)

    def receiving(text: str) -> Any:
        received.append(decode(text))
        return decode(text)

    monkeypatch.setattr(_connection, "_encode", sending)
    monkeypatch.setattr(_connection, "_decode", receiving)
    main = """
    variable "v" {}
    resource "a_b" "c" { all = [f(var.v), null, toset([1.5]), sensitive({ a = true })] }
    resource "a_b" "d" { count = length(a_b.c.zones) }
    output "loop" { value = local.a }
    locals { a = local.a }
    """

    def resolve(request: nigari.Request) -> nigari.Response:
        return nigari.Response({"line": request.details(["all"]).has_conditions}, problems=[])

    with nigari.Engine() as engine:
        evaluation = engine.evaluate(
            files={"main.tf": main}, variables={"v": 1}, functions={"f": lambda it: it}, resolve=resolve
        )
        events = evaluation.events()
        assert evaluation.plan(include=["details", "document"]).has_errors and list(events)
        assert evaluation.why("a_b.d[*]") and evaluation.refactoring() and evaluation.paths_read()

    checked = set()
    for requests, responses, table in ((sent, received, "methods"), (received, sent, "callbacks")):
        results = {it["id"]: it["result"] for it in responses if "result" in it}
        for request in filter(lambda it: "method" in it and "id" in it, requests):
            for part, instance in (("params", request["params"]), ("result", results[request["id"]])):
                jsonschema.validate(instance, {"$defs": SCHEMA["$defs"], **SCHEMA[table][request["method"]][part]})
            checked.add(request["method"])
    assert checked >= {"evaluate", "evaluation/plan", "resolve", "function", "stream/next", "call/details"}
