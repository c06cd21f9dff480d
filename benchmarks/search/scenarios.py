"""The conditions of a race: what history a study gets, how long it lasts, and how many trials run at once."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from benchmarks.search.space import Json
from benchmarks.search.task import Task, digest, rng_of, seed_of


class Scenario(NamedTuple):
    name: str
    sources: int = 0
    rows: int = 50
    misleading: bool = False
    evaluations: int = 30
    seeds: int = 10
    at_once: int = 1
    one_per_family: bool = False
    against: str | None = None
    """The scenario in which the same contender is the baseline. Peers do not race in these."""


SCENARIOS = {
    scenario.name: scenario
    for scenario in (
        Scenario("cold"),
        Scenario("warm", sources=5),
        Scenario("thin", sources=1, rows=5),
        Scenario("reversed", sources=5, misleading=True, against="cold"),
        Scenario("long", evaluations=100, seeds=3, one_per_family=True),
        Scenario("batch", at_once=8, against="cold"),
    )
}


@dataclass(frozen=True)
class Heat:
    """One study, as it is set for every contender."""

    task: Task
    scenario: Scenario
    seed: int

    @property
    def study_seed(self) -> int:
        """With one seed for a whole family, its tasks would share their lucky first draws."""
        return seed_of(self.task.name, self.seed)

    @cached_property
    def history(self) -> list[Json]:
        task, rng = self.task, rng_of("history", self.task.name, self.seed)
        # Research on the tuning set must not see a scored task, even as history.
        others = [t for t in task.family.tasks if t is not task and task.task_set in ("suite", t.task_set)]
        sources = [others[index] for index in rng.permutation(len(others))[: self.scenario.sources]]
        history = []
        for source in sources:
            rows, losses = source.known
            chosen = rng.choice(len(rows), min(self.scenario.rows, len(rows)), replace=False)
            chosen = sorted(chosen, key=losses.__getitem__)
            seen = [source.observe(losses[index], rng) for index in chosen]
            rows_seen = list(zip(chosen, seen[::-1] if self.scenario.misleading else seen, strict=True))
            for place in rng.permutation(len(rows_seen)):
                index, loss = rows_seen[place]
                params, metrics = task.family.space.params(rows[index]), {task.family.metric: task.family.sign * loss}
                history.append({"source": source.title, "params": params, "metrics": metrics})
        return history

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that a study could see."""
        sources = {row["source"] for row in self.history}
        tasks = [task.fingerprint for task in self.task.family.tasks if task is self.task or task.title in sources]
        scores = [f"{row['metrics'][self.task.family.metric]:.5g}" for row in self.history]
        return digest(tasks, scores, self.scenario.at_once, self.study_seed)


# Contenders share a heat, so that its history is drawn once.
heat_of = cache(Heat)
