import json

import pytest

from evocontext.api.kernel_grammar import BASE_KERNELS
from evocontext.llm.model import Completion
from tests.support.engine import Run, toy_score
from tests.support.model_server import Raw
from tests.support.studies import X, optimize, spec


class Repeating:
    def __init__(self, reply):
        self.reply, self.prompts = reply, []

    def complete(self, messages, schema, temperature, max_calls):
        self.prompts.append(messages[-1].content)
        return Completion(1, self.reply)


def evolved(model, trials=12, **options):
    run = Run("cake", [X], options=options, model=model)
    for _ in range(trials):
        trial = run.ask()
        run.tell(trial, toy_score(trial.spec.params))
    return run.trials[3:]


def test_the_model_crosses_five_pairs_and_mutates_the_fittest_seven_times_in_ten():
    model = Repeating("Here: " + json.dumps({"kernel": "se * lin", "reason": "It bends."}))
    trials = evolved(model, trials=33)
    mutations = sum("Replace one base kernel" in prompt for prompt in model.prompts)
    assert len(model.prompts) - mutations == 5 * 30 and 14 <= mutations <= 28
    assert "Performance is" in model.prompts[0] and "(fitness " in model.prompts[0]
    assert sorted(trials[0].spec.memo["kernels"]) == sorted(
        [["LIN * SE", "It bends."], *([b, ""] for b in BASE_KERNELS)]
    )
    for trial in trials:
        assert trial.spec.origin == "surrogate" and trial.spec.memo["winner"] in trial.spec.why
        assert ("It bends." in trial.spec.why) == (trial.spec.memo["winner"] == "LIN * SE")
        assert trial.spec.memo["operators"] == {"model": len(trial.transcript)}


@pytest.mark.parametrize(
    "reply", [None, "no idea", '{"kernel": "__import__(1)"}', json.dumps({"kernel": "SE+" * 9 + "SE"})]
)
def test_an_invalid_reply_or_no_model_means_a_random_operator_counted_as_such(reply):
    for trial in evolved(reply and Repeating(reply), trials=6, mutation=False):
        assert trial.spec.memo["operators"] == {"random": 5}
        assert trial.spec.llm.fallbacks == 5 if reply else trial.spec.llm is None
        assert 6 < len(trial.spec.memo["kernels"]) <= 10


def test_without_baker_the_lowest_bic_decides():
    def fittest_won(**options):
        return [trial.spec.memo["winner"] == trial.spec.memo["kernels"][0][0] for trial in evolved(None, 20, **options)]

    assert all(fittest_won(baker=False)) and not all(fittest_won())


def test_a_failing_model_is_called_once_for_a_proposal(model):
    model.otherwise = Raw(500)
    status = optimize(spec(4, algorithm={"name": "cake"})).status
    assert (status.trials.succeeded, status.llm.calls, status.condition("LLMAvailable").status) == (4, 1, "False")
