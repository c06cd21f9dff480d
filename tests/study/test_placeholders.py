import json

from hypothesis import given
from hypothesis import strategies as st

from evocontext.api.trial import Trial, TrialSpec
from evocontext.local.process import command_and_variables
from evocontext.study.definition import Identity, Study
from evocontext.study.validation import read_spec
from tests.support.studies import X, spec

PARAMETERS = [
    X,
    {"name": "ema", "type": "categorical", "values": ["--ema", ""]},
    {"name": "bias", "type": "categorical", "values": [True, False]},
    X | {"name": "momentum", "when": {"bias": [False]}},
]


def rendered(trainer, params, parameters=PARAMETERS, mark="uid", number=3):
    study = Study(read_spec(spec(parameters=parameters, trial=trainer)), Identity("study", mark), None)
    return study.trainer_for(Trial(spec=TrialSpec(study="study", number=number, params=params, origin="random")))


def test_what_is_inactive_or_empty_is_left_out_and_other_text_left_alone():
    args = ["${args}", "--fast", "${params.ema}", "--m=${params.momentum}", "", "${HOME}/${trial.name}", "$(X)"]
    env = [{"name": "M", "value": "${params.momentum}"}, {"name": "X", "value": "${params.x} ${study.name}"}]
    trainer = rendered({"command": ["train"], "args": args, "env": env}, {"x": 1, "ema": "", "bias": True})
    command, variables = command_and_variables(trainer)
    assert command == ["train", "--x=1.0", "--ema=", "--bias=true", "--fast", "", "${HOME}/study-3", "1.0 study"]
    assert variables["EVOCONTEXT_PARAMS"] == '{"x": 1.0, "ema": "", "bias": true}'
    assert "M" not in variables


def test_no_two_trials_share_a_lineage_and_a_trials_seed_follows_from_the_studys():
    trainer = {"args": ["${trial.lineage}", "${trial.seed}"]}
    first, next_trial, remade = (rendered(trainer, {}, mark=m, number=n)["args"] for m, n in ["a0", "a1", "b0"])
    assert len({first[0], next_trial[0], remade[0]}) == 3
    assert first[1] == remade[1] != next_trial[1]


@given(
    st.lists(st.sampled_from(["$", "$(A)", "${params.v}", "${args}", '"', "\\", " ", "é", "(", ";"]), min_size=1).map(
        "".join
    )
)
def test_any_value_reaches_the_trainer_as_that_text(text):
    trainer = {"command": ["train", "${params.v}", "${args}"], "env": [{"name": "A", "value": "<${params.v}>"}]}
    parameters = [{"name": "v", "type": "categorical", "values": [text]}]
    command, variables = command_and_variables(rendered(trainer, {"v": text}, parameters))
    assert command == ["train", text, f"--v={text}"]
    assert (variables["A"], json.loads(variables["EVOCONTEXT_PARAMS"])) == (f"<{text}>", {"v": text})
