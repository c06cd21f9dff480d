"""The parts of a study's status."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from evocontext.api.errors import SpecError
from evocontext.api.status import Condition, OriginRecord, StudyPhase, StudyStatus, TrialCounts
from evocontext.api.trial import Trial, TrialView
from evocontext.study.budget import with_clock
from evocontext.study.definition import Study

INVALID_SPEC = "InvalidSpec"


class Finding(NamedTuple):
    """A condition, without its time."""

    type: str
    status: Literal["True", "False", "Unknown"]
    reason: str
    message: str = ""


class Stall(NamedTuple):
    """Why no trial can start until someone acts."""

    reason: str
    message: str


def stalled(stall: Stall | None) -> Finding:
    return Finding("Stalled", "True", *stall) if stall else Finding("Stalled", "False", "NotStalled")


def conditions(findings: Iterable[Finding | None], previous: StudyStatus, now: datetime) -> list[Condition]:
    def dated(finding: Finding) -> Condition:
        old = previous.condition(finding.type)
        since = old.last_transition_time if old and old.status == finding.status else now.replace(microsecond=0)
        return Condition(**finding._replace(message=finding.message[:4000])._asdict(), last_transition_time=since)

    return [dated(finding) for finding in findings if finding]


def last_consulting(trials: Sequence[Trial]) -> Trial | None:
    """The latest trial for which the model was, or would have been, called."""
    return next((t for t in reversed(trials) if t.spec.llm_fault or (t.spec.llm and t.spec.llm.calls)), None)


def model_availability(study: Study, trials: Sequence[Trial]) -> Finding | None:
    if study.model is None:
        return None
    if (trial := last_consulting(trials)) is None:
        return Finding("LLMAvailable", "Unknown", "NotAskedYet")
    if fault := trial.spec.llm_fault:
        return Finding("LLMAvailable", "False", fault.reason, fault.message)
    return Finding("LLMAvailable", "True", "Answered")


def count_trials(trials: Sequence[Trial], created: int) -> TrialCounts:
    phases = Counter(trial.run.phase for trial in trials)
    return TrialCounts(created=created, **{phase.lower(): count for phase, count in phases.items()})


def origins(trials: Sequence[Trial], sign: int) -> dict[str, OriginRecord]:
    """The first result has nothing to beat, and is no improvement."""
    improvements, best = Counter[str](), None
    for trial in trials:
        if (value := trial.run.value) is not None and (best is None or sign * value > best):
            improvements[trial.spec.origin] += best is not None
            best = sign * value
    return {
        origin: OriginRecord(trials=count, share=round(count / len(trials), 3), improvements=improvements[origin])
        for origin, count in Counter(trial.spec.origin for trial in trials).items()
    }


def leaders(study: Study, trials: Sequence[Trial]) -> tuple[TrialView | None, list[TrialView]]:
    """The study's own best trial, and the exemplars. Of equals, the earlier leads."""
    size, metric, sign = study.spec.algorithm.examples or 5, study.objective.metric, study.objective.sign
    succeeded = (trial for trial in trials if trial.run.value is not None)
    own = [study.view(trial) for trial in heapq.nlargest(size, succeeded, key=lambda t: sign * (t.run.value or 0))]
    # The history's scores may be on another scale, so they never take a place from the study's own.
    borrowed = study.history.leaders[: size - len(own)]
    exemplars = sorted(own + borrowed, key=lambda view: -sign * view.metrics[metric])
    return own[0] if own else None, exemplars


def refused(error: SpecError, previous: StudyStatus, generation: int, now: datetime) -> StudyStatus:
    """The status of a study whose spec cannot run. Its results and totals stay."""
    return _halted(previous, "Failed", Finding("Failed", "True", INVALID_SPEC, str(error)), generation, now)


def held(stall: Stall, previous: StudyStatus, generation: int, now: datetime) -> StudyStatus:
    """The status of a study that must not be touched yet."""
    return _halted(previous, "Pending", stalled(stall), generation, now)


def _halted(previous: StudyStatus, phase: StudyPhase, why: Finding, generation: int, now: datetime) -> StudyStatus:
    return previous.model_copy(
        update={
            "phase": phase,
            "conditions": conditions([why], previous, now),
            "observed_generation": generation,
            "ledger": with_clock(previous.ledger, False, now),
        }
    )
