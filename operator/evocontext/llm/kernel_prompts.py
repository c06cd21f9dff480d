"""The model as CAKE's genetic operator: what it is asked about kernels, and how its answer is read."""

from collections.abc import Sequence
from contextlib import suppress

from evocontext.api.base import Json
from evocontext.api.kernel_grammar import BASE_KERNELS, MAX_BASES, Expression, parse_kernel
from evocontext.api.scalars import Params
from evocontext.api.study import StudySpec
from evocontext.llm.model import Message
from evocontext.llm.prompts import described_example, object_schema
from evocontext.llm.replies import json_values

KERNEL_SCHEMA: Json = object_schema({"kernel": {"type": "string"}, "reason": {"type": "string"}})

_MAX_REASON_LENGTH = 300
_ROLE = "You are an expert in Gaussian processes who designs kernels. You answer with JSON only."
_GRAMMAR = (
    f"A kernel is built from up to {MAX_BASES} of {', '.join(BASE_KERNELS)} (squared exponential, periodic, linear, "
    "rational quadratic, Matern 3/2, Matern 5/2) with +, * and brackets. Fitness runs from 0 to 1."
)
_FORMAT = 'Answer in this form: {"kernel": "...", "reason": "one short sentence"}'


def kernel_request(
    spec: StudySpec, observations: Sequence[tuple[Params, float]], parents: Sequence[tuple[str, float]]
) -> list[Message]:
    """With two parents it asks for a crossover, and with one for a mutation."""
    named = " and ".join(f"{kernel} (fitness {fitness:.2f})" for kernel, fitness in parents)
    wish = f"Combine the kernels {named} with + or *" if len(parents) > 1 else f"Replace one base kernel in {named}"
    seen = "\n".join(described_example(spec, params, value) for params, value in observations)
    request = f"Observations:\n{seen}\n\n{_GRAMMAR}\n\n{wish}, so that it fits the observations better.\n\n{_FORMAT}"
    return [Message("system", _ROLE), Message("user", request)]


def kernel_in(reply: str) -> tuple[Expression, str] | None:
    """The last valid kernel, and the reason given for it."""
    for value in reversed(list(json_values(reply))):
        if isinstance(value, dict) and isinstance(value.get("kernel"), str):
            with suppress(ValueError):
                reason = "".join(filter(str.isprintable, str(value.get("reason", ""))[:_MAX_REASON_LENGTH]))
                return parse_kernel(value["kernel"]), reason
    return None
