"""Validation that speaks to people: pydantic's errors become one mistake each, with the field and the fix."""

import reprlib
from collections.abc import Iterator
from typing import TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from evocontext.api.errors import Mistake, Path, SpecError, closest, suggest

M = TypeVar("M", bound=BaseModel)

_PROBLEMS = {
    "missing": "is required; add it",
    "string_type": "must be text, not {input}; put it in quotes",
    "string_too_short": "is empty; fill it in, or remove it",
    "string_too_long": "is longer than the limit of {max_length} characters; shorten it",
    "too_short": "is empty; add at least {min_length}",
    "too_long": "has {actual_length} entries, and the limit is {max_length}; remove some",
    "list_type": "must be a list, not {input}; write it as [a, b]",
    "dict_type": "must be a mapping, not {input}; write it as {{key: value}}",
    "model_type": "must be a mapping, not {input}; write it as {{key: value}}",
    "greater_than": "is {input}; make it more than {gt:g}",
    "greater_than_equal": "is {input}; make it at least {ge:g}",
    "less_than_equal": "is {input}; make it at most {le:.16g}",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "is {input}; write a whole number"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "is {input}; write a number, such as 0.5"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "is {input}; write true or false"),
}


def parse(model: type[M], data: object, at: Path) -> M:
    """Raises SpecError, with each mistake's path starting from `at`."""
    try:
        return model.model_validate(data, by_name=False)
    except ValidationError as error:
        mistakes = _explain(model, error.errors(include_url=False))
        raise SpecError([Mistake(at + path, problem) for path, problem in mistakes]) from None


def _explain(model: type[BaseModel], errors: list[ErrorDetails]) -> Iterator[Mistake]:
    # A misspelt required field is one mistake, though pydantic finds it both unknown and missing.
    misspelt = {
        (*error["loc"][:-1], closest(str(error["loc"][-1]).partition(":")[0], _fields_at(model, error["loc"][:-1])))
        for error in errors
        if error["type"] == "extra_forbidden"
    }
    for error in errors:
        path, kind, context = error["loc"], error["type"], error.get("ctx", {})
        if isinstance(cause := context.get("error"), SpecError):
            yield from (Mistake(path + inner.path, inner.problem) for inner in cause.mistakes)
        elif kind == "value_error":
            yield Mistake(path, str(cause))
        elif kind == "extra_forbidden" and ":" in str(path[-1]):
            yield Mistake(path, "unknown field; put a space after the colon")
        elif kind == "extra_forbidden":
            yield Mistake(path, f"unknown field; {suggest(path[-1], _fields_at(model, path[:-1]))}")
        elif kind == "literal_error":
            choices = context["expected"].split("'")[1::2]
            yield Mistake(path, f"{reprlib.repr(error['input'])} is unknown; {suggest(error['input'], choices)}")
        elif kind not in _PROBLEMS:
            yield Mistake(path, error["msg"])
        elif not (kind == "missing" and path in misspelt):
            yield Mistake(path, _PROBLEMS[kind].format(input=reprlib.repr(error["input"]), **context))


def _fields_at(model: type[BaseModel], path: Path) -> list[str]:
    fields = {info.alias or name: info.annotation for name, info in model.model_fields.items()}
    steps = [part for part in path if isinstance(part, str)]
    if not steps:
        return list(fields)
    return _fields_at(next(_models_in(fields[steps[0]])), tuple(steps[1:]))


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
