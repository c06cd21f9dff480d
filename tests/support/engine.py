"""The engine without a face, for tests that look at whole stored trials."""

from datetime import UTC, datetime

from evocontext.api.status import StudyStatus
from evocontext.api.trial import Verdict
from evocontext.llm.model import Completion
from evocontext.study import attempts
from evocontext.study.decide import decide
from evocontext.study.definition import Identity, Study
from evocontext.study.proposing import propose
from evocontext.study.validation import read_spec
from tests.support.model_server import improvise
from tests.support.studies import spec

NOW = datetime(2030, 1, 1, tzinfo=UTC)


class Improviser:
    def complete(self, messages, schema, temperature, max_calls):
        return Completion(1, improvise(messages, schema))


IMPROVISER = Improviser()


class Run:
    def __init__(self, algorithm, parameters, trials=100, options=(), model=IMPROVISER, **fields):
        name, _, without_model = algorithm.partition(" ")
        budget = {"trials": trials, "failures": trials}
        self.spec = read_spec(
            spec(parameters=parameters, algorithm={"name": name, **dict(options)}, budget=budget, **fields)
        )
        self.model = None if without_model else model
        self.study, self.trials = self.restarted(), []

    def restarted(self):
        return Study(self.spec, Identity("study", "uid"), self.model)

    def next(self, study, trials):
        return propose(study, trials, decide(study, trials, StudyStatus(), NOW).status, NOW)

    def ask(self):
        if trial := self.next(self.study, self.trials):
            self.trials.append(trial)
        return trial

    def tell(self, trial, value):
        verdict = (
            Verdict.failure("Error", "") if value is None else Verdict(phase="Succeeded", metrics={"score": value})
        )
        self.trials[trial.number] = attempts.finished(self.study, trial, verdict, NOW)

    @property
    def distinct(self):
        return len({repr(trial.spec.params) for trial in self.trials})


def toy_score(params):
    return -sum((value % 1 - 0.3) ** 2 if isinstance(value, float) else len(str(value)) for value in params.values())
