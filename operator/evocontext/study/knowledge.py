"""What an algorithm is told of a study."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from evocontext.algorithms.results import Result
from evocontext.algorithms.search import Search, Turn
from evocontext.api.status import StudyStatus
from evocontext.api.trial import Trial
from evocontext.llm.model import Consultation
from evocontext.study.attempts import BLAMELESS
from evocontext.study.definition import Study
from evocontext.study.status import last_consulting


def search_of(study: Study, trials: Sequence[Trial], status: StudyStatus, now: datetime) -> Search:
    number = status.trials.created
    # A trial outside today's space would be modelled on its bound, where it never ran.
    placed = [(trial, point) for trial in trials if (point := study.point(trial)).inside]
    results = [
        Result(trial.spec.number, trial.spec.origin, point.params, trial.run.value)
        for trial, point in placed
        if trial.run.value is not None
    ]
    return Search(
        spec=study.spec,
        space=study.space,
        number=number,
        # Seeded by the trial's number, so that a restart draws what an undisturbed run would.
        rng=np.random.default_rng([study.seed, number]),
        own_results=sorted(results, key=lambda result: result.value, reverse=study.objective.sign > 0),
        turns=[
            Turn(trial.spec.origin, point.params, trial.run.value, _is_judged(study, trial), trial.spec.fallback)
            for trial, point in placed
        ],
        running=[point.params for trial, point in placed if not trial.finished],
        taken={point.key for _, point in placed},
        past=study.past,
        # An older memo would hand out again what a deleted trial ran.
        memo=trials[-1].spec.memo if trials and trials[-1].number == number - 1 else {},
        model=_consultation(study, trials, status, now),
    )


def _is_judged(study: Study, trial: Trial) -> bool:
    run = trial.run
    if run.phase != "Failed":
        return run.phase == "Succeeded"
    return run.reason not in BLAMELESS and run.trainer_version == study.trainer_version


def _consultation(study: Study, trials: Sequence[Trial], status: StudyStatus, now: datetime) -> Consultation | None:
    if study.model is None:
        return None
    last = last_consulting(trials)
    return Consultation(study.model, study.spec.llm, status.llm.calls, last.spec.llm_fault if last else None, now)
