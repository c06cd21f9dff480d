"""A study as the engine holds it: its spec and identity, and all that follows from those alone."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from evocontext.algorithms.results import Past, Result
from evocontext.api import names
from evocontext.api.algorithms import NEEDS_MODEL
from evocontext.api.base import Json
from evocontext.api.errors import SpecError
from evocontext.api.scalars import Params
from evocontext.api.study import StudySpec
from evocontext.api.trial import Trial, TrialView
from evocontext.llm.model import LanguageModel
from evocontext.search.cube import Cube
from evocontext.search.space import Key, Space
from evocontext.study.history import fit_history
from evocontext.study.placeholders import render
from evocontext.study.queue import Entry, read_queue
from evocontext.study.sources import Source, listed


class Identity(NamedTuple):
    name: str
    mark: str
    """The UID that the study first had."""
    generation: int = 1


class Point(NamedTuple):
    params: Params
    key: Key
    inside: bool
    """False once an edit has narrowed the space past it."""


class Study:
    def __init__(
        self,
        spec: StudySpec,
        identity: Identity,
        model: LanguageModel | None,
        sources: Sequence[Source] = (),
        gpus: int | None = None,
        enqueued: Collection[str] = (),
    ) -> None:
        """`gpus` is what each trial really gets, where that is not what the spec asks for.

        `enqueued` is the ledger's list of the queue's entries that have had their trial.
        """
        if model is None and spec.algorithm.name in NEEDS_MODEL:
            raise _needs_model_error(spec.algorithm.name)
        self.spec = spec
        self.name, self.mark, self.generation = identity
        self.objective = spec.objectives[0]
        self.space = Space(spec.parameters)
        self.seed = _small_hash(self.mark) if spec.seed is None else spec.seed
        inline = [listed("warmStart.trials", rows, self.objective.metric)] if (rows := spec.warm_start.trials) else []
        self.history = fit_history([*inline, *sources], self.space, self.objective)
        self.queue = read_queue(spec.enqueue, self.space, enqueued)
        self.model = model
        self.gpus = gpus if gpus is not None else spec.trial.gpus if spec.trial else 0
        written = spec.model_dump(mode="json", exclude_defaults=True, exclude={"suspend"})
        self.spec_version = names.digest(written)[:10]
        self.trainer_version = names.digest(written.get("trial"))[:10]
        self._points: dict[int, Point] = {}

    @cached_property
    def past(self) -> Past:
        history, metric = self.history, self.objective.metric
        rows = [Result(row.number, row.origin, row.params, row.metrics[metric], row.name) for row in history.leaders]
        return Past(Cube(self.space), self.objective.sign, rows, history.keys, history.tasks)

    def trial_name(self, trial: Trial) -> str:
        return names.trial_name(self.name, trial.number)

    def point(self, trial: Trial) -> Point:
        """Where a stored trial lies in today's space."""
        if trial.number not in self._points:
            params = self.space.active(self.space.restore(trial.spec.params))
            self._points[trial.number] = Point(params, self.space.key(params), self.space.holds(params))
        return self._points[trial.number]

    def waiting(self, trials: Sequence[Trial], enqueued: Collection[str]) -> list[Entry]:
        """The entries of the queue that have had no trial. The ledger's `enqueued` remembers deleted ones."""
        if not self.queue:
            return []
        started, asked_for = set(enqueued), {self.point(t).key for t in trials if t.spec.origin == "user"}
        return [entry for entry in self.queue if entry.fingerprint not in started and entry.key not in asked_for]

    def view(self, trial: Trial) -> TrialView:
        run = trial.run
        return TrialView(
            number=trial.number,
            name=self.trial_name(trial),
            params=self.space.restore(trial.spec.params),
            origin=trial.spec.origin,
            parents=trial.spec.parents,
            why=trial.spec.why,
            phase=run.phase,
            metrics=run.metrics,
            reason=f"{run.reason}: {run.message}" if run.reason else None,
        )

    def trainer_for(self, trial: Trial) -> Json:
        """`spec.trial` with its placeholders replaced."""
        assert self.spec.trial
        name = self.trial_name(trial)
        facts = {
            "study.name": self.name,
            "trial.name": name,
            "trial.number": trial.number,
            "trial.seed": _small_hash(self.seed, trial.number),
            "trial.lineage": f"{names.shorten(name, 52)}-{names.digest(self.mark)[:10]}",
        }
        return render(self.spec.trial, self.space.restore(trial.spec.params), facts)


def _small_hash(*parts: object) -> int:
    """Below 2**31, which every library takes as a seed."""
    return int(names.digest(*parts), 16) % 2**31


def _needs_model_error(name: str) -> SpecError:
    return SpecError.at(
        ("spec", "algorithm", "name"),
        f"{name} needs a language model, and none is configured; name one (llm.provider in a cluster, "
        "llm.model or EVOCONTEXT_LLM_MODEL outside), or use adaptive, which works without",
    )
