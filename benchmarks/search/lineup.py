"""From the command line's choices to the entries of a race."""

from argparse import Namespace
from collections.abc import Sequence
from fnmatch import fnmatch
from functools import cache
from itertools import zip_longest
from pathlib import Path

from benchmarks.search import Mistake
from benchmarks.search.landscapes import landscape_families
from benchmarks.search.ours import Ours, source_key
from benchmarks.search.packaged import packaged_tables
from benchmarks.search.peers import PEERS, Peer
from benchmarks.search.race import Entry
from benchmarks.search.report import Division
from benchmarks.search.scenarios import SCENARIOS, Scenario
from benchmarks.search.synthetic import synthetic_families
from benchmarks.search.tables import read_families
from benchmarks.search.task import Family, Task


def contender_named(text: str) -> Ours | Peer:
    return Peer(text) if text in PEERS else Ours.parse(text)


def our_folder(options: Namespace, label: str | None = None) -> Path:
    return options.outcomes / (label or options.label or source_key())


def line_up(options: Namespace) -> list[Division]:
    families = [*synthetic_families(), *landscape_families()]
    if options.set != ["synthetic"]:
        families = [*read_families(options.tables or packaged_tables()), *families]
    families = [family for family in families if any(fnmatch(family.name, pattern) for pattern in options.family)]
    baseline = contender_named(options.baseline)
    contenders = list(dict.fromkeys([*map(contender_named, options.contenders), baseline]))

    @cache
    def entry(contender: Ours | Peer, scenario: Scenario, tasks: tuple[Task, ...]) -> Entry:
        evaluations = options.evaluations or scenario.evaluations
        if isinstance(contender, Peer):
            # A peer does not know its budget, so a short study is the start of a kept one.
            evaluations, folder = max(evaluations, scenario.evaluations), options.peers / contender.name
        else:
            folder = our_folder(options, contender.label) / contender.setup
        return Entry(contender, scenario, tasks, options.seeds or scenario.seeds, evaluations, folder)

    divisions = []
    for task_set in options.set:
        for scenario in (SCENARIOS[name] for name in options.scenario):
            if not (tasks := _select(families, task_set, scenario, options)):
                raise Mistake(f"the set {task_set} has no task in {' '.join(options.family)}; see --tables, --family")
            baselines = {
                entry(contender, scenario, tasks): entry(contender, SCENARIOS[scenario.against], tasks)
                if scenario.against
                else entry(baseline, scenario, tasks)
                for contender in contenders
                if not (scenario.against and isinstance(contender, Peer))
            }
            title = f"{task_set}, {scenario.name}, {len(tasks)} tasks"
            divisions.append(Division(title, options.evaluations or scenario.evaluations, baselines))
    return divisions


def _select(families: Sequence[Family], task_set: str, scenario: Scenario, options: Namespace) -> tuple[Task, ...]:
    sets = {task_set, "long"} if task_set == "suite" and scenario.one_per_family else {task_set}
    each = 1 if scenario.one_per_family else options.per_family
    groups = [[task for task in family.tasks if task.task_set in sets][:each] for family in families]
    # From each family in turn, so that a few tasks are varied ones.
    return tuple(task for turn in zip_longest(*groups) for task in turn if task)[: options.tasks]
