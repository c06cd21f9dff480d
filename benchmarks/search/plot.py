"""Regret curves, a panel for each division."""

import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib import ticker
from matplotlib.figure import Figure

from benchmarks.search.peers import Peer
from benchmarks.search.report import Division
from benchmarks.search.scoring import suite_score


def plot_curves(divisions: Sequence[Division], path: Path) -> None:
    columns = 3 if len(divisions) in (3, 5, 6) else min(len(divisions), 2)
    rows = math.ceil(len(divisions) / columns)
    figure = Figure(figsize=(5 * columns, 3.6 * rows + 0.6), layout="constrained")
    names = list(dict.fromkeys(entry.contender.name for division in divisions for entry in division.finished))
    for place, division in enumerate(divisions, start=1):
        axes, counts = figure.add_subplot(rows, columns, place), range(1, division.evaluations + 1)
        for entry in division.finished:
            name, style = entry.contender.name, "--" if isinstance(entry.contender, Peer) else "-"
            scores = [suite_score(entry.regrets(count)) for count in counts]
            axes.plot(counts, scores, style, color=f"C{names.index(name)}", label=name)
        axes.set(title=division.title, xlabel="Evaluations", ylabel="Suite score (lower is better)", yscale="log")
        axes.set_xlim(1, division.evaluations)
        # The first trials' regret would flatten the part that matters.
        axes.set_ylim(top=min(axes.get_ylim()[1], 1))
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 3, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(ticker.NullFormatter())
        axes.grid(alpha=0.3)
    lines = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=2 * columns, frameon=False, fontsize="small")
    figure.savefig(path, dpi=130)
