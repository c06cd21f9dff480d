import csv
import gzip
import json
from itertools import product
from pathlib import Path

import pytest

from benchmarks.search import tables
from benchmarks.search.task import Task

WIDTHS = [16, 32, 64, 128, 256, 512, 1024, 2048]
RATES = [1e-05, 0.0001, 0.001, 0.01, 0.1]


def _write_family(folder: Path, about: dict, rows: dict[str, list[tuple]]) -> None:
    folder.mkdir(parents=True)
    (folder / "space.json").write_text(json.dumps(about | {"tasks": {title: f"Data {title}." for title in rows}}))
    for title, cells in rows.items():
        with gzip.open(folder / f"{title}.csv.gz", "wt", newline="") as file:
            csv.writer(file).writerows([[*(p["name"] for p in about["parameters"]), about["metric"]], *cells])


@pytest.fixture
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A full grid whose accuracy counts its rows from 0 to 79, and four scattered rows of which one diverged."""
    monkeypatch.setattr(tables, "CACHE", tmp_path / "cache")
    grid = [
        {"name": "width", "type": "ordinal", "values": WIDTHS},
        {"name": "rate", "type": "ordinal", "values": RATES},
        {"name": "bias", "type": "categorical", "values": [False, True]},
    ]
    counted = [(*cells, place) for place, cells in enumerate(product(WIDTHS, RATES, [False, True]))]
    about = {"metric": "accuracy", "direction": "maximize", "parameters": grid, "scored": ["a", "b"]}
    _write_family(tmp_path / "tables" / "grid", about, dict.fromkeys("abcd", counted))
    scattered = [
        {"name": "rate", "type": "float", "min": 1e-4, "max": 1, "log": True},
        {"name": "kind", "type": "categorical", "values": ["x", "y", "z"]},
    ]
    rows = [(1e-4, "x", 4), (0.1, "x", 1), (1e-3, "y", 2), (1, "z", "")]
    about = {"metric": "error", "direction": "minimize", "parameters": scattered, "scored": []}
    _write_family(tmp_path / "tables" / "scattered", about, {"a": rows, "b": rows})
    return tmp_path / "tables"


@pytest.fixture
def tasks(folder: Path) -> dict[str, Task]:
    return {task.name: task for family in tables.read_families(folder) for task in family.tasks}
