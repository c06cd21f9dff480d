"""What all the models share: camelCase fields, no unknown ones, and rules stated for CEL and Python at once."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.alias_generators import to_camel

from evocontext.api.errors import Mistake, SpecError

Json = dict[str, Any]


class Rule(NamedTuple):
    """A condition across fields. The API server checks `cel`, and everything else checks `holds`."""

    field: str
    message: str
    cel: str | None
    holds: Callable[[Any], object]

    def for_server(self) -> Json:
        return {"rule": self.cel, "message": self.message, "fieldPath": f".{self.field}"}


def _add_rules(schema: Json, model: type["Model"]) -> None:
    if validations := [rule.for_server() for rule in model.rules if rule.cel]:
        schema["x-kubernetes-validations"] = validations


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        json_schema_extra=_add_rules,
        defer_build=True,
    )

    rules: ClassVar[tuple[Rule, ...]] = ()

    def to_json(self) -> Json:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class Written(Model):
    """A part of the manifest that people write."""

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: object) -> object:
        # The API server reads an empty field as an absent one.
        if isinstance(data, Mapping):
            known = {field.alias for field in cls.model_fields.values()} | cls.model_fields.keys()
            return {key: value for key, value in data.items() if value is not None or key not in known}
        return data

    @model_validator(mode="after")
    def _check(self) -> Self:
        broken = [Mistake((rule.field,), rule.message) for rule in self.rules if not rule.holds(self)]
        if mistakes := broken or self.further_mistakes():
            raise SpecError(mistakes)
        return self

    def further_mistakes(self) -> list[Mistake]:
        """What CEL cannot see. Called only once the rules hold."""
        return []
