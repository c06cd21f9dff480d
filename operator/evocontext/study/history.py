"""Fitting results from elsewhere to a study's space."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from evocontext.api.objectives import Objective
from evocontext.api.status import MAX_SOURCES_SHOWN, HistoryCounts, SourceCounts
from evocontext.api.trial import TrialView
from evocontext.search.space import Key, OutsideSpace, Space
from evocontext.study.sources import MAX_NOTE_LENGTH, Source


class History(NamedTuple):
    keys: set[Key]
    tasks: dict[str, str]
    """For each source that has one, its task in a line."""
    counts: HistoryCounts | None
    leaders: list[TrialView]
    """The rows that fit: each source's best, then each one's second best, and so on."""


def fit_history(sources: Sequence[Source], space: Space, objective: Objective) -> History:
    """Extra parameters are ignored, and a missing one takes its default. Rows that still do not fit are counted."""
    rows: list[TrialView] = []
    counts, first_number = [], -1
    for source in sources:
        fitted, misfit = _fit(source, space, objective.metric, first_number)
        # A row that does not fit keeps its number, so that a wider range renumbers no trial's parents.
        first_number -= len(source.rows)
        rows += fitted
        skipped = source.skipped + len(source.rows) - len(fitted)
        message = "; ".join(note[:MAX_NOTE_LENGTH] for note in (source.note, misfit) if note) or None
        counts.append(SourceCounts(name=source.name, used=len(fitted), skipped=skipped, message=message))
    order = best_first([(view.name, objective.sign * view.metrics[objective.metric]) for view in rows])
    return History(
        keys={space.key(view.params) for view in rows},
        tasks={source.name: source.task for source in sources if source.task},
        counts=_totals(counts) if counts else None,
        leaders=[rows[index] for index in order],
    )


def best_first(scores: Sequence[tuple[str, float]]) -> list[int]:
    """The places of (source, score) pairs, by rank within their source: two sources' scales need not agree."""
    seen, ranks = Counter[str](), {}
    for index in sorted(range(len(scores)), key=lambda index: -scores[index][1]):
        seen[scores[index][0]] += 1
        ranks[index] = seen[scores[index][0]]
    return sorted(ranks, key=ranks.__getitem__)


def _fit(source: Source, space: Space, metric: str, first_number: int) -> tuple[list[TrialView], str]:
    defaults = {name: dimension.parameter.default for name, dimension in space.dimensions.items()}
    fitted, misfit = [], ""
    for index, row in enumerate(source.rows):
        try:
            params = space.read(defaults | row.params)
        except OutsideSpace as error:
            misfit = misfit or f"{source.counted_in} {row.place} was skipped: {error}"
            continue
        view = TrialView(
            number=first_number - index,
            name=row.source or source.name,
            params=params,
            origin="history",
            phase="Succeeded",
            metrics={metric: row.value},
        )
        fitted.append(view)
    return fitted, misfit


def _totals(counts: list[SourceCounts]) -> HistoryCounts:
    shown = sorted(counts, key=lambda source: (not source.skipped, not source.message))[:MAX_SOURCES_SHOWN]
    return HistoryCounts(
        used=sum(source.used for source in counts),
        skipped=sum(source.skipped for source in counts),
        message=shown[0].message and f"{shown[0].name}: {shown[0].message}.",
        sources=shown,
    )
