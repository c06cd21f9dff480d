"""A trial's reports, reduced as they arrive to the result that its objective takes."""

import math
import statistics
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from evocontext.api.objectives import Objective
from evocontext.api.trial import Verdict

MAX_METRICS = 200
MAX_LINE = 500


@dataclass(frozen=True, slots=True)
class _Point:
    value: float
    step: float | None
    line: str | None
    own: Mapping[str, float]  # reported together with the value
    of_step: Mapping[str, float]  # goes on filling until the step ends


class Curve:
    """Holds what `take` needs of any number of reports, in bounded memory."""

    def __init__(self, objectives: Sequence[Objective]) -> None:
        self._objective = objectives[0]
        self._latest: dict[str, float] = {}
        self._step: float | None = None
        self._of_step: dict[str, float] = {}
        self._last: _Point | None = None
        self._best: _Point | None = None
        self._window: deque[float] = deque(maxlen=self._objective.window or 1)

    @property
    def latest(self) -> float | None:
        """The objective's latest value."""
        return self._last.value if self._last else None

    @property
    def diverged(self) -> bool:
        """Whether the objective's latest value is not finite."""
        return self._last is not None and not math.isfinite(self._last.value)

    def add(self, metrics: Mapping[str, float], step: float | None = None, line: str | None = None) -> None:
        """Take one report. Several in one step all count, as the batches of an epoch do."""
        kept: dict[str, float] = {}
        for name, number in metrics.items():
            if name in self._latest or name == self._objective.metric or len(self._latest) < MAX_METRICS:
                kept[name] = self._latest[name] = float(number)
        value = kept.get(self._objective.metric)
        repeat = value is not None and self._repeats_last(value, step, line)
        # Where steps are not numbered, one ends when a name comes round again.
        if not repeat and (step != self._step if step is not None else self._of_step.keys() & kept.keys()):
            self._step, self._of_step = step, {}
        self._of_step.update(kept)
        if value is None or repeat:
            return
        self._last = _Point(value, step, line, kept, self._of_step)
        self._window.append(value)
        sign = self._objective.sign
        if math.isfinite(value) and (self._best is None or sign * value > sign * self._best.value):
            self._best = self._last

    def verdict(self) -> Verdict:
        """Return the result of the reports so far."""
        metric, take = self._objective.metric, self._objective.take
        if self._last is None:
            return not_reported(metric, self._latest, f"Report {metric!r}")
        point, metrics = self._last, self._latest
        if take == "best" and self._best:
            point, metrics = self._best, {**self._best.of_step, **self._best.own}
        elif broken := [value for value in self._window if not math.isfinite(value)]:
            message = f"Training diverged: {metric!r} was reported as {broken[-1]}."
            return Verdict(phase="Failed", reason="Diverged", message=message, line=_shortened(point.line))
        elif take == "mean":
            metrics = {**metrics, metric: statistics.mean(self._window)}  # exact, so it cannot overflow
        finite = {name: value for name, value in metrics.items() if math.isfinite(value)}
        return Verdict(phase="Succeeded", metrics=finite, line=_shortened(point.line))

    def _repeats_last(self, value: float, step: float | None, line: str | None) -> bool:
        """Whether this is the last numbered report said again, word for word or as a closing summary."""
        last = self._last
        if last is None or last.step is None or last.value != value:
            return False
        return step is None or (step, line) == (last.step, last.line)


def not_reported(metric: str, seen: Iterable[str], fix: str) -> Verdict:
    """Return the verdict on a trial that never gave `metric`, naming as many of `seen` as fit."""
    names = ""
    for name in seen:
        if len(names) > 800:
            names += ", and more"
            break
        names += (", " if names else "") + f'"{name[:128]}"'
    return Verdict.failure(
        "MetricNotReported",
        f"The trial finished without reporting {metric!r} (it reported {names or 'nothing'}). "
        f"{fix}, or set the objective's metric to a name that it does report.",
    )


def _shortened(line: str | None) -> str | None:
    return line and line[:MAX_LINE]
