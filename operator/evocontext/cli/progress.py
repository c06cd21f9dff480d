"""What a person sees of a study in the terminal. Progress goes to standard error, and results to standard output."""

from contextlib import suppress
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from evocontext.api.scalars import Params, as_text
from evocontext.api.status import StudyStatus
from evocontext.api.trial import Trial
from evocontext.study.definition import Study


def _console(stderr: bool) -> Console:
    # Values and log lines are the user's text: no markup or emoji codes are read in them.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)


def _flags(params: Params) -> str:
    return _printable(" ".join(f"{name}={as_text(value)}" for name, value in params.items()))


class Progress:
    _study: Study

    def __init__(self) -> None:
        self._console = _console(stderr=True)
        self._model_fault: str | None = None

    def begun(self, study: Study, trials: list[Trial], state: Path, kept_history: Path | None) -> None:
        self._study = study
        objective, trainer = study.objective, study.spec.trial
        model = "with a language model" if study.model else "no language model"
        self._say(
            f"{study.name}: {objective.direction} {objective.metric} ({study.spec.algorithm.name}, {model})", "bold"
        )
        done = sum(trial.finished for trial in trials)
        self._say(f"Trials and logs are in {state}" + (f"; {done} finished already." if done else "."), "dim")
        if trainer and trainer.gpus and not study.gpus:
            self._say("No GPU was found, so trials run without one.", "yellow")
        if counts := study.history.counts:
            self._say(f"Warm start: {counts.used} earlier results are used, and {counts.skipped} skipped.", "dim")
            for source in counts.sources:
                if source.message:
                    self._say(f"{source.name}: {source.message}.", "yellow")
        if kept_history:
            self._say(f"The warm start is as it was first read. To read it again, delete {kept_history}.", "dim")

    def finished(self, trial: Trial, status: StudyStatus) -> None:
        availability = status.condition("LLMAvailable")
        fault = availability.message if availability and availability.status == "False" else None
        if fault and fault != self._model_fault:
            self._say(f"Going on without the language model. {fault}", "yellow")
        self._model_fault = fault
        view, budget = self._study.view(trial), self._study.spec.budget.trials
        done = status.trials.succeeded + status.trials.failed + status.trials.stopped
        is_best = status.best is not None and status.best.number == trial.number
        result = view.phase if trial.run.value is None else f"{self._study.objective.metric}={trial.run.value:.6g}"
        notes = [f"fallback: {trial.spec.fallback}"] * bool(trial.spec.fallback) + ["best so far"] * is_best
        line = f"[{done}/{budget or '?'}] trial {trial.number:<3} {view.origin:<9} {result}  {_flags(view.params)}"
        style = "red" if view.phase == "Failed" else "green" if is_best else ""
        self._say(line + (f"  ({', '.join(notes)})" if notes else ""), style)
        if view.reason:
            self._say("    " + view.reason.replace("\n", "\n    "), "dim")

    def ended(self, status: StudyStatus, interrupted: bool) -> None:
        if ending := status.condition("Complete") or status.condition("Failed"):
            self._say(f"{status.phase}: {ending.message}", "bold")
        elif interrupted:
            self._say("Interrupted. Run the same command again to go on.", "bold")
        else:
            self._say("Suspended. Remove spec.suspend to go on.", "bold")
        if status.llm.calls or status.llm.fallbacks:
            self._say("Language model: " + ", ".join(f"{count} {what}" for what, count in status.llm) + ".", "dim")
        if status.trainer_versions > 1:
            self._say(f"The results come from {status.trainer_versions} versions of spec.trial.", "yellow")

    def show_exemplars(self, status: StudyStatus) -> None:
        if status.best is None:
            return
        metric, console = self._study.objective.metric, _console(stderr=False)
        table = Table(box=box.SIMPLE_HEAD, title="Exemplars", title_justify="left")
        for heading in ("trial", "origin", metric, "parameters"):
            table.add_column(heading, overflow="fold")
        for view in status.exemplars:
            trial = _printable(view.name) if view.number < 0 else str(view.number)
            table.add_row(trial, view.origin, f"{view.metrics[metric]:.6g}", _flags(view.params))
        console.print(table)
        best = f"Best: trial {status.best.number}, {metric}={status.best_value:.6g}, {_flags(status.best.params)}"
        console.print(best, style="bold", soft_wrap=True)

    def _say(self, text: str, style: str) -> None:
        # A terminal that has hung up must not keep the run from saving its state.
        with suppress(OSError):
            self._console.print(_printable(text), style=style, soft_wrap=True)
