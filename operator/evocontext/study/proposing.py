"""From a study's trials to its next one. This may wait for a language model, so it runs in a worker."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from evocontext.algorithms import ALGORITHMS
from evocontext.algorithms.search import Proposal, Result, Search
from evocontext.api.status import StudyStatus
from evocontext.api.trial import Trial, TrialSpec, Usage
from evocontext.llm.model import Consultation
from evocontext.study.attempts import BLAMELESS, refreshed
from evocontext.study.definition import Study
from evocontext.study.status import last_consulting

# Keeps a long study's share of etcd bounded.
MAX_TRIALS_WITH_TRANSCRIPT = 1000


def propose(study: Study, trials: Sequence[Trial], status: StudyStatus, now: datetime) -> Trial | None:
    """None when every configuration has been tried. `status` must already count `trials`."""
    search = _search(study, trials, status, now)
    if (proposal := _choose(study, trials, search)) is None:
        return None
    model, keeps_transcript = search.model, search.number < MAX_TRIALS_WITH_TRANSCRIPT
    usage = (model.usage if model else Usage()) + Usage(fallbacks=int(proposal.fallback is not None))
    spec = TrialSpec(
        study=study.name,
        number=search.number,
        params=proposal.params,
        origin=proposal.origin,
        parents=list(proposal.parents),
        fallback=proposal.fallback,
        asked_in=proposal.asked_in if keeps_transcript else None,
        llm=None if usage == Usage() else usage,
        llm_fault=model.fault if model else None,
        memo=proposal.memo or {},
    )
    return refreshed(study, Trial(spec=spec, transcript=model.transcript if model and keeps_transcript else []))


def _choose(study: Study, trials: Sequence[Trial], search: Search) -> Proposal | None:
    if search.number == 0 and (defaults := study.space.defaults()):
        return Proposal(defaults, "user")
    if search.first_untried is not None:
        return ALGORITHMS[study.spec.algorithm.name](search)
    # The history's rows are run only when nothing else is left, since `best` must be the study's own.
    tried = {study.point(trial).key for trial in trials}
    rows = (result for result in search.results if result.number < 0 and study.space.key(result.params) not in tried)
    return next((Proposal(row.params, "history", [row.number]) for row in rows), None)


def _search(study: Study, trials: Sequence[Trial], status: StudyStatus, now: datetime) -> Search:
    number, metric = status.trials.created, study.objective.metric
    placed = [(trial, study.point(trial)) for trial in trials]
    results = [
        Result(trial.spec.number, trial.spec.origin, point.params, trial.run.value)
        for trial, point in placed
        if trial.run.value is not None
    ]
    results += [Result(row.number, row.origin, row.params, row.metrics[metric]) for row in study.history.rows]
    results.sort(key=lambda result: result.value, reverse=study.objective.sign > 0)
    return Search(
        spec=study.spec,
        space=study.space,
        number=number,
        # Seeded by the trial's number, so that a restart draws what an undisturbed run would.
        rng=np.random.default_rng([study.seed, number]),
        results=results,
        failed=[point.params for trial, point in placed if _failed_by_its_params(study, trial)],
        running=[point.params for trial, point in placed if not trial.finished],
        tried=[point.params for _, point in placed],
        taken={point.key for _, point in placed} | study.history.keys,
        # An older memo would hand out again what a deleted trial ran.
        memo=trials[-1].spec.memo if trials and trials[-1].number == number - 1 else {},
        model=_consultation(study, trials, status, now),
    )


def _failed_by_its_params(study: Study, trial: Trial) -> bool:
    run = trial.run
    return run.phase == "Failed" and run.reason not in BLAMELESS and run.trainer_version == study.trainer_version


def _consultation(study: Study, trials: Sequence[Trial], status: StudyStatus, now: datetime) -> Consultation | None:
    if study.model is None:
        return None
    last = last_consulting(trials)
    return Consultation(study.model, study.spec.llm, status.llm.calls, last.spec.llm_fault if last else None, now)
