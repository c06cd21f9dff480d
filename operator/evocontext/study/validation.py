"""From what a user wrote to a spec, with all its mistakes reported at once."""

from collections.abc import Mapping

from evocontext.api.errors import Mistake, SpecError
from evocontext.api.parsing import parse
from evocontext.api.study import StudySpec
from evocontext.study.placeholders import placeholder_mistakes


def read_spec(written: object) -> StudySpec:
    """Raises SpecError."""
    mistakes = _placeholder_mistakes(written) if isinstance(written, Mapping) else []
    try:
        spec = parse(StudySpec, written, at=("spec",))
    except SpecError as error:
        raise SpecError(error.mistakes + mistakes) from None
    if mistakes:
        raise SpecError(mistakes)
    return spec


def _placeholder_mistakes(written: Mapping[str, object]) -> list[Mistake]:
    parameters = written.get("parameters")
    if not isinstance(parameters, list) or not all(isinstance(p, dict) and "name" in p for p in parameters):
        return []
    found = placeholder_mistakes(written.get("trial") or {}, {str(p["name"]): p for p in parameters})
    return [Mistake(("spec", "trial", *path), problem) for path, problem in found]
