import gzip
from collections.abc import Callable
from pathlib import Path

import pytest

from benchmarks.search.cli import main
from benchmarks.search.peers import Peer
from benchmarks.search.scenarios import SCENARIOS, Heat
from benchmarks.search.store import Store
from benchmarks.search.synthetic import synthetic_families

Command = Callable[[str], tuple[int, str]]


@pytest.fixture
def command(folder: Path, tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> Command:
    def run(words: str) -> tuple[int, str]:
        places = ["--tables", str(folder), "--outcomes", str(tmp_path / "ours"), "--peers", str(tmp_path / "peers")]
        code = main([*words.split(), *places, "--run", "ours"])
        printed = capsys.readouterr()
        return code, printed.err if code else printed.out

    return run


def _row(report: str, start: str) -> list[str]:
    return next(line for line in report.splitlines() if line.startswith(f"{start} ")).split()


def test_a_race_resumes_and_runs_again_what_a_changed_table_touches(
    command: Command, folder: Path, tmp_path: Path
) -> None:
    def kept_after(seeds: int) -> int:
        command(f"random --seeds {seeds} --label mine")
        return len((tmp_path / "ours/mine/random/cold.jsonl").read_text().splitlines())

    assert [kept_after(2), kept_after(2), kept_after(3)] == [4, 4, 6]
    table = folder / "grid" / "a.csv.gz"
    table.write_bytes(gzip.compress(gzip.decompress(table.read_bytes()).replace(b",79", b",99")))
    assert kept_after(3) == 9


def test_an_earlier_label_is_a_baseline_and_is_never_run(command: Command, tmp_path: Path) -> None:
    command("random --seeds 2 --label before")
    _, report = command(f"random --seeds 3 --baseline random@before --by-family --markdown {tmp_path}/report.md")
    assert (_row(report, "random")[1], _row(report, "random@before")[1]) == ("3", "2")
    assert "| random | random@before | 15 | 2 | +0.000" in (tmp_path / "report.md").read_text()


def test_jobs_change_no_score(command: Command) -> None:
    alone, together = (command(f"genetic --seeds 3 --jobs {jobs} --label j{jobs}")[1] for jobs in (1, 2))
    assert _row(alone, "genetic")[:7] == _row(together, "genetic")[:7]


def test_batches_and_reversed_histories_are_compared_with_the_same_contender_cold(command: Command) -> None:
    _, report = command("genetic --seeds 2 --scenario batch reversed")
    assert report.count("itself, cold") == 4
    assert "optuna" not in report


def test_the_ablation_calls_simulated_advisers_simulated(command: Command) -> None:
    _, report = command("ablation evocontext --adviser expert --seeds 1 --evaluations 5")
    assert _row(report, "evocontext+expert")[1:3] == _row(report, "llm+expert")[1:3] == ["(simulated)", "1"]
    assert _row(report, "genetic")[1] == "1"


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("annealing", "neither a peer nor one of"),
        ("llm+oracle", "not one of expert"),
        ("genetic,sigma=-1", "sigma"),
        ("random --family absent", "has no task in absent"),
        ("ablation evocontext", "set OPENAI_BASE_URL"),
    ],
)
def test_a_mistake_is_explained(command: Command, words: str, complaint: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    code, message = command(words)
    assert code == 2
    assert complaint in message


def test_timing_fills_a_study_and_times_its_next_proposals(capsys: pytest.CaptureFixture[str]) -> None:
    assert main(["time", "genetic", "--trials", "40", "--repeats", "2"]) == 0
    _, contender, _, wall = _row(capsys.readouterr().out, "40")
    assert contender == "genetic"
    assert float(wall) > 0


def test_the_kept_results_belong_to_todays_tasks_and_peer() -> None:
    peer, path = Peer("optuna-random"), Path(__file__).parents[2] / "benchmarks/results/optuna-random/cold.jsonl"
    heats = [Heat(task, SCENARIOS["cold"], 0) for family in synthetic_families() for task in family.tasks]
    kept, of_another_version = Store(path, peer.version), Store(path, "0.1")
    assert all(kept.get(heat, 30) for heat in heats)
    assert not any(of_another_version.get(heat, 30) for heat in heats)
