"""Fitting results from elsewhere to a study's space."""

from collections.abc import Sequence
from typing import NamedTuple

from evocontext.api.status import HistoryCounts
from evocontext.api.study import HistoryRow
from evocontext.api.trial import TrialView
from evocontext.search.space import Key, OutsideSpace, Space


class History(NamedTuple):
    rows: list[TrialView]
    keys: set[Key]
    tasks: dict[str, str]
    """For each source that has one, its task in a line."""
    counts: HistoryCounts | None


def fit_history(rows: Sequence[HistoryRow], space: Space, metric: str) -> History:
    """Extra parameters are ignored, and a missing one takes its default. Rows that still do not fit are counted."""
    defaults = {name: dimension.parameter.default for name, dimension in space.dimensions.items()}
    fitted, problems = [], []
    for index, row in enumerate(rows):
        try:
            if metric not in row.metrics:
                raise OutsideSpace(f"its metrics lack {metric}")
            params = space.read(defaults | {name: value for name, value in row.params.items() if value is not None})
        except OutsideSpace as error:
            problems.append(f"Row {index} ({row.source}) was skipped: {error}."[:1000])
            continue
        view = TrialView(
            number=-1 - index,
            name=row.source,
            params=params,
            origin="history",
            phase="Succeeded",
            metrics={metric: row.metrics[metric]},
        )
        fitted.append(view)
    counts = HistoryCounts(used=len(fitted), skipped=len(problems), message=next(iter(problems), None))
    return History(fitted, {space.key(view.params) for view in fitted}, {}, counts if rows else None)
