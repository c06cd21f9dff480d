"""The scikit-learn trainer, run as a trial runs it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

EXAMPLES = Path(__file__).parents[2] / "examples"


def train(*flags: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "train.py", *flags], cwd=EXAMPLES, capture_output=True, text=True)


def accuracy(**params: object) -> float:
    result = train(*(f"--{name}={value}" for name, value in params.items()))
    assert (result.returncode, result.stderr) == (0, "")
    match = re.fullmatch(r"accuracy=([01]\.\d+)\n", result.stdout)
    assert match, result.stdout
    return float(match[1])


def test_the_parameters_decide_the_accuracy() -> None:
    good = accuracy(lr=0.01, hidden=64, batch_size=32, solver="adam")
    poor = accuracy(lr=1e-4, hidden=16, batch_size=128, solver="sgd", momentum=0)
    assert poor < 0.5 < 0.95 < good < 1


def test_a_misspelt_flag_is_an_error() -> None:
    result = train("--batch=32")
    assert result.returncode == 2
    assert "--batch=32" in result.stderr


@pytest.mark.slow
def test_the_history_in_the_warm_start_example_is_what_the_trainer_scores() -> None:
    for row in YAML(typ="safe").load(EXAMPLES / "warm-start.yaml")["spec"]["warmStart"]["trials"]:
        assert accuracy(**row["params"]) == pytest.approx(row["metrics"]["accuracy"], abs=0.02)
