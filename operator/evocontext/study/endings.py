"""Why a study starts no more trials."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from evocontext.api.trial import Trial
from evocontext.study.attempts import BLAMELESS
from evocontext.study.budget import Spent
from evocontext.study.definition import Study


class Ending(NamedTuple):
    reason: str
    message: str
    stops_trials: bool = False
    failed: bool = False


def find_ending(
    study: Study, trials: Sequence[Trial], best: float | None, spent: Spent, exhausted: bool
) -> Ending | None:
    objective, budget = study.objective, study.spec.budget
    shares = spent.shares(budget)
    if best is not None and objective.goal is not None and objective.sign * (best - objective.goal) >= 0:
        return Ending("GoalReached", f"{objective.metric} reached the goal of {objective.goal:g}.", stops_trials=True)
    if shares.get("duration", 0) >= 1:
        return Ending("DurationSpent", f"The budget of {budget.duration} is spent.", stops_trials=True)
    if shares.get("gpuHours", 0) >= 1:
        return Ending("GPUHoursSpent", f"The budget of {budget.gpu_hours:g} GPU hours is spent.", stops_trials=True)
    # Running trials go on: quick failures must not cost a long run, and its success would break the row.
    if len(row := _failures_in_a_row(study, trials)) >= budget.failures:
        fix = "Any edit of the spec resumes the study, if it has budget left."
        message = f"{len(row)} trials failed in a row. {fix} {_about(study, row[0])}"
        return Ending("TooManyFailures", message, failed=True)
    if shares.get("trials", 0) >= 1:
        return Ending("TrialsSpent", f"The budget of {budget.trials} trials is spent.")
    if exhausted:
        return Ending("SpaceExhausted", "The space is exhausted: every configuration has been tried.")
    return None


def without_result(study: Study, trials: Sequence[Trial], ending: Ending) -> Ending:
    failed = [trial for trial in trials if trial.run.phase == "Failed"]
    fix = "Mend spec.trial" if ending.reason == "SpaceExhausted" else "Raise spec.budget"
    detail = _about(study, failed[-1]) if failed else ""
    return Ending("NoResult", f"{ending.message} No trial gave a result. {fix} to go on. {detail}".strip(), failed=True)


def _failures_in_a_row(study: Study, trials: Sequence[Trial]) -> list[Trial]:
    """Latest first. Trials from before the last edit do not count, so a repaired study goes on."""
    judged = [
        trial
        for trial in trials
        if (run := trial.run).phase in ("Succeeded", "Failed")
        and run.spec_version == study.spec_version
        and run.reason not in BLAMELESS
    ]
    judged.sort(key=lambda trial: (trial.run.finished_at, trial.spec.number), reverse=True)
    return list(takewhile(lambda trial: trial.run.phase == "Failed", judged))


def _about(study: Study, trial: Trial) -> str:
    return f"Trial {study.trial_name(trial)}: {trial.run.reason}: {trial.run.message}"
