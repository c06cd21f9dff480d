"""What this machine offers a study: its GPUs, and the program to run."""

import os
import shutil
import subprocess
from pathlib import Path

from evocontext.api.errors import SpecError
from evocontext.api.study import StudySpec
from evocontext.api.trainer import Trainer


def trainer_of(spec: StudySpec, folder: Path) -> Trainer:
    """Raises SpecError unless it can be run here."""
    at = ("spec", "trial", "command")
    if spec.trial is None or not spec.trial.command:
        raise SpecError.at(at, "is required without a cluster; add it, as in command: [python, train.py]")
    program = spec.trial.command[0]
    settled = "$" not in program and all(variable.name != "PATH" for variable in spec.trial.env)
    if settled and not shutil.which(folder / program if os.sep in program else program):
        fix = (
            "check its path from the manifest's folder, and chmod +x it"
            if os.sep in program
            else (
                "install it, or put the program first and each argument in an item of its own, as in [python, train.py]"
            )
        )
        raise SpecError.at((*at, 0), f"{program!r} is not found or not executable; {fix}")
    return spec.trial


def devices_for(spec: StudySpec, trainer: Trainer) -> list[str]:
    """The GPUs to hand out. Empty if the trainer needs none, or the machine has none."""
    devices = _visible_devices() if trainer.gpus else []
    if 0 < len(devices) < trainer.gpus:
        raise SpecError.at(
            ("spec", "trial", "gpus"), f"is {trainer.gpus}, but only {len(devices)} can be seen; lower it"
        )
    if not devices and not (spec.budget.trials or spec.budget.duration):
        raise SpecError.at(("spec", "budget"), "gpuHours never runs out on a machine without a GPU; add trials")
    return devices


def _visible_devices() -> list[str]:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for device in visible.split(",") if (name := device.strip()) not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True, check=False)
    return listing.stdout.split() if listing.returncode == 0 else []
