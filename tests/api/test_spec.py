import pytest
from hypothesis import given
from hypothesis import strategies as st

from evocontext import SpecError
from evocontext.api.generate import generated_files
from evocontext.study.validation import read_spec
from tests.support.mistakes import REFUSED_BY_THE_SERVER_TOO, TRAINER, UNSEEN_BY_CEL, with_mistake
from tests.support.studies import MIXED, X, optimize, spec


def mistakes(written):
    with pytest.raises(SpecError) as error:
        read_spec(written)
    return str(error.value).splitlines()


@pytest.mark.parametrize(("fields", "field", "fix"), REFUSED_BY_THE_SERVER_TOO + UNSEEN_BY_CEL)
def test_one_mistake_gets_one_message_with_the_field_and_the_fix(fields, field, fix):
    [message] = mistakes(with_mistake(fields))
    assert message.startswith(field) and fix in message


def test_several_mistakes_get_a_message_each():
    written = spec(parameters=[X | {"min": 2}], paralelism=2, trial=TRAINER | {"args": ["${params.xx}"]})
    written["objective"] = written.pop("objectives")
    assert sorted(mistakes(written)) == [
        "spec.objective: unknown field; did you mean objectives?",
        "spec.paralelism: unknown field; did you mean parallelism?",
        "spec.parameters[0].max: must not be below min; swap the two",
        "spec.trial.args[0]: ${params.xx} is unknown; did you mean params.x?",
    ]


def paths(node, path=()):
    yield path
    for key, value in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield from paths(value, (*path, key))


def replaced(node, path, value):
    if not path:
        return value
    copy = node.copy()
    copy[path[0]] = replaced(node[path[0]], path[1:], value)
    return copy


FULL = spec(
    2,
    parameters=MIXED,
    trial=TRAINER | {"args": ["--m=${params.momentum}"], "env": [{"name": "A", "value": "b"}], "timeout": "1m"},
    warmStart={"trials": [{"params": {"x": 1}, "metrics": {"score": 1}}]},
    enqueue=[{"x": 0.5, "lr": 0.01, "hidden": 32, "batch": 16, "solver": "adam"}],
    metrics={"patterns": {"score": "(.*)"}},
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2) | st.integers(), inner, max_size=2),
    max_leaves=3,
)


@given(st.lists(st.tuples(st.sampled_from(list(paths(FULL))), JUNK), min_size=8, max_size=8))
def test_junk_anywhere_either_runs_or_is_named(changes):
    for path, junk in changes:
        try:
            assert optimize(
                replaced(FULL, path, junk) | {"budget": {"trials": 2}} if path else FULL, lambda _: 1
            ).trials
        except SpecError as error:
            assert all(mistake.path[0] == "spec" and mistake.problem for mistake in error.mistakes)


def test_the_crds_and_the_field_reference_match_the_models(pytestconfig):
    stale = [path for path, text in generated_files(pytestconfig.rootpath).items() if path.read_text() != text]
    assert not stale, "run `make generate`"
