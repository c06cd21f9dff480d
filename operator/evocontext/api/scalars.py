"""The small value types of a manifest."""

import math
import re
from numbers import Integral, Real
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator, WithJsonSchema

Value: TypeAlias = bool | int | float | str
Params: TypeAlias = dict[str, Value]

MAX_VALUE_LENGTH = 1024
UNTYPED = {"x-kubernetes-preserve-unknown-fields": True}


class BareWord(str):
    """An unquoted `on`, `no`, `y` and so on: text in YAML 1.2, a boolean to kubectl."""


def _value(value: object) -> Value:
    if isinstance(value, BareWord):
        raise ValueError(f'kubectl reads an unquoted {value} as a boolean; write "{value}" for text, or true or false')
    if isinstance(value, Real) and not isinstance(value, bool):  # NumPy's numbers too.
        value = int(value) if isinstance(value, Integral) else float(value)
    if not isinstance(value, bool | int | float | str):
        raise ValueError("must be a string, a boolean or a number; quote it to pass it as text")
    if isinstance(value, str) and (len(value) > MAX_VALUE_LENGTH or "\0" in value):
        raise ValueError(f"must be at most {MAX_VALUE_LENGTH} characters, none of them NUL; shorten it")
    if isinstance(value, int | float) and not abs(value) < 1e300:
        raise ValueError("must be a finite number; quote it to pass it as text")
    return value


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def same_value(a: Value, b: Value) -> bool:
    """Equality as in JSON: 1 is 1.0, but not true."""
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_text(value: Value) -> str:
    """A value as the trainer and the language model are given it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


_UNIT_SECONDS = {"h": 3600, "ms": 0.001, "m": 60, "s": 1}
_DURATION_PART = r"([0-9]{1,9}(?:[.][0-9]{1,9})?)(h|ms|m|s)"
_DURATION_FIX = "must be a duration above zero, such as 90s, 45m or 2h30m (a day is 24h)"


def seconds(duration: str | None) -> float:
    """The length of a valid duration. None is for ever."""
    if duration is None:
        return math.inf
    return sum(float(amount) * _UNIT_SECONDS[unit] for amount, unit in re.findall(_DURATION_PART, duration))


def _duration(text: object) -> str:
    if not (isinstance(text, str) and re.fullmatch(f"({_DURATION_PART}){{1,4}}", text) and seconds(text)):
        raise ValueError(_DURATION_FIX)
    return text


def matching(pattern: str, fix: str, max_length: int) -> tuple[Any, ...]:
    """Annotations for a string of a given form, refused in the same words by the server and by us."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(fix)
        return str(text)

    rule = {"rule": f"self.matches('^({pattern})$')", "message": fix}
    extra: Any = {"x-kubernetes-validations": [rule]}
    return Field(max_length=max_length, json_schema_extra=extra), AfterValidator(check)


Scalar = Annotated[Value, PlainValidator(_value), PlainSerializer(lambda value: value), WithJsonSchema(UNTYPED)]
NOT_BOOLEAN = BeforeValidator(_not_boolean)
Number = Annotated[float, NOT_BOOLEAN]
Count = Annotated[int, Field(ge=0, le=10**9), NOT_BOOLEAN]
Duration = Annotated[
    str,
    PlainValidator(_duration),
    PlainSerializer(str),
    WithJsonSchema(
        {
            "type": "string",
            "maxLength": 64,
            "x-kubernetes-validations": [
                {
                    "rule": f"self.matches('^({_DURATION_PART}){{1,4}}$') && self.matches('[1-9]')",
                    "message": _DURATION_FIX,
                }
            ],
        }
    ),
]
_NAME_PART = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NAME_FIX = "must be lower-case letters, digits, - and ., starting and ending with a letter or digit"
ObjectName = Annotated[str, *matching(f"{_NAME_PART}([.]{_NAME_PART})*", _NAME_FIX, max_length=253)]
KubernetesObject = Annotated[dict[str, Any], WithJsonSchema({"type": "object", **UNTYPED})]
