"""The results of a race as tables, in plain text or Markdown."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.search.race import Entry
from benchmarks.search.scoring import difference, suite_score, welch
from benchmarks.search.study import checkpoints

PAPER_BUDGET = 15


class Division(NamedTuple):
    """The entries that share a scenario and a set of tasks, each with its baseline."""

    title: str
    evaluations: int
    baselines: dict[Entry, Entry]

    @property
    def finished(self) -> list[Entry]:
        return [entry for entry in self.baselines if entry.outcomes]


class Sheet(NamedTuple):
    caption: str
    rows: list[dict[str, str]]


def sheets(division: Division, families: bool) -> Iterator[Sheet]:
    pairs = [(e, base) for e, base in division.baselines.items() if e is not base and _shared_seeds(e, base)]
    late = [count for count in checkpoints(division.evaluations) if count > 5] or [division.evaluations]
    yield Sheet(f"{division.title}: suite score (lower is better)", [_summary(e, division) for e in division.baselines])
    yield Sheet(
        "Less the baseline, with paired 95% intervals (* excludes 0)",
        [row for entry, baseline in pairs for row in _comparisons(entry, baseline, late)],
    )
    if families:
        yield Sheet(
            "By family: score, and less the baseline with its interval over seeds",
            [row for entry, baseline in pairs for row in _families(entry, baseline, late)],
        )


def render(all_sheets: Iterable[Sheet], markdown: bool) -> str:
    blocks = []
    for caption, rows in all_sheets:
        if not rows:
            continue
        columns = [name for name in dict.fromkeys(n for row in rows for n in row) if any(r.get(name) for r in rows)]
        cells = [columns, *([row.get(name, "") for name in columns] for row in rows)]
        if markdown:
            cells.insert(1, ["---"] * len(columns))
            lines = [f"**{caption}**".replace("(*", r"(\*"), "", *(f"| {' | '.join(line)} |" for line in cells)]
        else:
            widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
            lines = [caption, *("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def _summary(entry: Entry, division: Division) -> dict[str, str]:
    row = {"contender": entry.contender.name, "seeds": str(len(entry.outcomes))}
    if not (outcomes := [outcome for seed in entry.outcomes.values() for outcome in seed]):
        return row
    row |= {f"at {count}": f"{suite_score(entry.regrets(count)):.3f}" for count in checkpoints(division.evaluations)}
    early = PAPER_BUDGET if division.evaluations >= PAPER_BUDGET else 5
    # The paper divides by the whole range of losses, where the suite takes the better half's mean.
    normalised = entry.regrets(early).mean(axis=1) / [task.regret(task.scale.worst) for task in entry.tasks]
    origins = sum((Counter(outcome.origins) for outcome in outcomes), Counter())
    calls = fmean(outcome.calls for outcome in outcomes)
    return row | {
        f"paper's regret at {early}": f"{normalised.mean():.4f}",
        "diversity": f"{fmean(outcome.diversity[str(early)] for outcome in outcomes):.3f}",
        "CPU ms": f"{1000 * fmean(outcome.seconds for outcome in outcomes):.1f}",
        "calls": f"{calls:.1f}" if calls else "",
        "origins": ", ".join(f"{origin} {count / origins.total():.0%}" for origin, count in origins.most_common()),
    }


def _comparisons(entry: Entry, baseline: Entry, counts: Sequence[int]) -> Iterator[dict[str, str]]:
    seeds, same_scenario = _shared_seeds(entry, baseline), entry.scenario == baseline.scenario
    halved = [(15, 30)] if same_scenario and 15 in counts and baseline.evaluations >= 30 else []
    for count, their_count in [*zip(counts, counts, strict=True), *halved]:
        ours, theirs = entry.regrets(count, seeds), baseline.regrets(their_count, seeds)
        gap, their_score, p_value = difference(ours, theirs), suite_score(theirs), welch(ours, theirs)
        yield {
            "contender": entry.contender.name,
            "baseline": baseline.contender.name if same_scenario else f"itself, {baseline.scenario.name}",
            "at": str(count) if count == their_count else f"{count} v {their_count}",
            "seeds": str(len(seeds)),
            "difference": f"{gap.value:+.3f}" + (f" ({gap.value / their_score:+.0%})" if their_score > 1e-6 else ""),
            "over seeds": _interval(gap.value, gap.over_seeds),
            "over tasks": _interval(gap.value, gap.over_tasks),
            "Welch p": "" if math.isnan(p_value) else f"{p_value:.2g}",
        }


def _families(entry: Entry, baseline: Entry, counts: Sequence[int]) -> Iterator[dict[str, str]]:
    seeds, names = _shared_seeds(entry, baseline), np.array([task.family.name for task in entry.tasks])
    regrets = {count: (entry.regrets(count, seeds), baseline.regrets(count, seeds)) for count in counts}
    for family in dict.fromkeys(names):
        row = {"contender": entry.contender.name, "family": str(family)}
        for count, both in regrets.items():
            ours, theirs = (side[names == family] for side in both)
            gap = difference(ours, theirs)
            row[f"at {count}"] = f"{suite_score(ours):.3f} {gap.value:+.3f} {_interval(gap.value, gap.over_seeds)}"
        yield row


def _shared_seeds(entry: Entry, baseline: Entry) -> list[int]:
    return [seed for seed in entry.outcomes if seed in baseline.outcomes]


def _interval(middle: float, reach: float) -> str:
    return "" if math.isnan(reach) else f"[{middle - reach:+.3f}, {middle + reach:+.3f}]{'*' * (abs(middle) > reach)}"
