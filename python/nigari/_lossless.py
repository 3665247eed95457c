"""Python values to and from the lossless form: two flat lists, in which a collection follows its elements."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from ._values import Open, Secret, Type, Unknown, Value, with_marks

PRECISION = 512
LARGEST_EXPONENT = 1 << 20
"""A whole number with more bits than this is an infinite float, and fills no memory."""


def decode(form: dict[str, Any]) -> Value:
    stack: list[Value] = []
    types: list[Type] = []
    for content, marks in form["parts"]:
        [(kind, it)] = content.items()
        if kind == "string" or kind == "bool":
            value = it
        elif kind == "number":
            value = _number(it[0])
        elif kind == "null":
            value = None
        elif kind == "unknown":
            types = types or _types(form["types"])
            value = Unknown(types[it[0]], (), it[1])
        else:
            keys = it.get("keys")
            start = len(stack) - (it["length"] if keys is None else len(keys))
            value = stack[start:] if keys is None else dict(zip(keys, stack[start:], strict=True))
            del stack[start:]
        stack.append(with_marks(value, marks) if marks else value)
    return stack[0]


def _number(text: str) -> int | float:
    """The text is a small whole number, an infinity, or like `-0x3p-1`."""
    mantissa, _, power = text.partition("p")
    if not power:
        return float(text) if text.endswith("inf") else int(text)
    whole, exponent = int(mantissa, 16), int(power)
    if exponent > LARGEST_EXPONENT:
        return math.inf if whole > 0 else -math.inf
    return whole << exponent if exponent >= 0 else float.fromhex(text)


def _types(stored: list[Any]) -> list[Type]:
    types: list[Type] = []
    for entry in stored:
        match entry:
            case str():
                types.append("dynamic" if entry == "any" else entry)
            case {"tuple": elements}:
                types.append(["tuple", [types[at] for at in elements]])
            case {"object": attributes}:
                types.append(["object", {name: types[at] for name, at in attributes}])
            case _:
                types.extend([kind, types[at]] for kind, at in entry.items())
    return types


def encode(value: Value) -> dict[str, Any]:
    form: dict[str, Any] = {"version": 1, "types": [], "parts": []}
    _add(value, [], form)
    return form


def _add(value: Value, marks: list[str], form: dict[str, Any]) -> None:
    content: dict[str, Any]
    if isinstance(value, Open | Secret | Unknown):
        marks = [*marks, *value.marks]
    if isinstance(value, str):
        content = {"string": value}
    elif isinstance(value, bool):
        content = {"bool": value}
    elif isinstance(value, int | float | Decimal):
        content = {"number": _exact(value)}
    elif value is None:
        content = {"null": _position("dynamic", form["types"])}
    elif isinstance(value, Secret):
        return _add(value._value, marks, form)
    elif isinstance(value, Unknown):
        content = {"unknown": [_position(value.type, form["types"]), value.refinement]}
    elif isinstance(value, list | tuple | set | frozenset):
        for element in value:
            _add(element, [], form)
        content = {"tuple": {"length": len(value)}}
        if isinstance(value, set | frozenset):
            content = {"set": {"length": len(value), "element": _position(_element_type(value), form["types"])}}
    elif isinstance(value, dict | Mapping):
        for name, part in value.items():
            if not isinstance(name, str):
                raise TypeError(f"a key must be a str, not a {type(name).__name__}")
            _add(part, [], form)
        content = {"object": {"keys": list(value)}}
    else:
        raise TypeError(f"a {type(value).__name__} is not a value of the language")
    form["parts"].append([content, marks])


def _element_type(members: set[Any] | frozenset[Any]) -> Type:
    kinds: list[tuple[str, Any]] = [("string", str), ("bool", bool), ("number", int | float | Decimal)]
    for name, kind in kinds:
        if all(isinstance(member, kind) for member in members):
            return name
    raise TypeError("a set must hold only strings, only numbers or only bools")


def _position(ty: Type, types: list[Any]) -> int:
    match ty:
        case str():
            types.append("any" if ty == "dynamic" else ty)
        case ["tuple", elements]:
            types.append({"tuple": [_position(it, types) for it in elements]})
        case ["object", attributes]:
            types.append({"object": [[name, _position(it, types)] for name, it in attributes.items()]})
        case [kind, element]:
            types.append({kind: _position(element, types)})
        case _:
            raise TypeError(f"{ty!r} is not a type")
    return len(types) - 1


def _exact(number: float | Decimal) -> tuple[str, int]:
    """The number that the language reads from the same digits, so that 0.1 is the language's 0.1."""
    if isinstance(number, int):
        text = str(int(number)) if abs(number) < 1 << 53 else f"{number:#x}p0"
        return text, max(PRECISION, number.bit_length())
    digits = Decimal(str(number))
    if digits.is_nan():
        raise ValueError("NaN is not a value of the language")
    if digits.is_infinite():
        return "inf" if digits > 0 else "-inf", PRECISION
    above, below = digits.as_integer_ratio()
    if below == 1:
        return _exact(above)
    # The quotient gets one bit more than fits, or two; the last of them that does not fit decides the rounding.
    shift = PRECISION + 1 - above.bit_length() + below.bit_length()
    quotient = (abs(above) << max(shift, 0)) // (below << max(-shift, 0))
    excess = quotient.bit_length() - PRECISION
    mantissa = ((quotient >> (excess - 1)) + 1) >> 1
    zeros = (mantissa & -mantissa).bit_length() - 1
    return f"{'-' if above < 0 else ''}{mantissa >> zeros:#x}p{excess + zeros - shift}", PRECISION
