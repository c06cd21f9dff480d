"""Warm starts and steering, through the real command."""

import shutil
import sys

import pytest

from tests.support.local import Folder
from tests.support.studies import X, config_map, spec
from tests.support.witness import Witness

RUNS = "x,score\n0.25,-0.0025\n0.9,-0.36\n1.5,-1.44\n"


@pytest.fixture
def witness():
    with Witness() as server:
        yield server


@pytest.fixture
def study(witness):
    return lambda trials, **fields: spec(trials, trial=witness.trainer(sys.executable), **fields)


def used(result):
    return {source["name"]: source["used"] for source in result["status"]["warmStart"]["sources"]}


def test_a_manifest_finds_its_sources_beside_it_and_goes_on_unchanged_when_they_are_gone(tmp_path, study):
    folder, team = Folder(tmp_path), {"team": "vision"}
    folder.write(study(2), "named").run()
    folder.write(study(3), "labelled", team).run()
    wanted = {"studies": ["named"], "selector": team, "configMap": "runs"}
    beside = [config_map("runs", old=RUNS)]
    whole = folder.write(study(4, warmStart=wanted), "study", team, beside).run()
    assert used(whole) == {"named": 2, "labelled": 3, "runs/old": 2}
    shutil.rmtree(folder.state)
    folder.write(study(2, warmStart=wanted), "study", team, beside).run()
    for name in ("named", "labelled"):
        shutil.rmtree(folder.state.with_name(name))
    resumed = folder.write(study(4, warmStart=wanted), "study", team).run()
    assert resumed["trials"] == whole["trials"] and "as it was first read" in folder.errors


def test_history_takes_files_and_state_folders_in_place_of_what_only_a_cluster_has(tmp_path, study):
    folder, table, lines = Folder(tmp_path), tmp_path / "runs.csv", tmp_path / "runs.jsonl"
    table.write_text(RUNS)
    lines.write_text('{"params": {"x": 0.7}, "metrics": {"score": -0.16}}\n')
    folder.write(study(1), "earlier").run(options=["--state", tmp_path / "elsewhere"])
    folder.write(study(1, warmStart={"configMap": "runs"})).run(expect=2)
    assert "spec.warmStart.configMap: there is no ConfigMap runs in this file" in folder.errors
    folder.run(expect=2, options=["--history", tmp_path / "absent.csv"])
    assert "--history: " in folder.errors and "No such file" in folder.errors
    first = folder.run(options=[f"--history={path}" for path in (table, lines, tmp_path / "elsewhere")])
    assert used(first) == {"runs": 0, "runs.csv": 2, "runs.jsonl": 1, "earlier": 1}
    assert "runs.csv: line 4 was skipped: x is 1.5" in folder.errors
    table.unlink()
    wider = folder.write(study(2, warmStart={"configMap": "runs"}, parameters=[X | {"max": 2}])).run()
    assert used(wider) == used(first) | {"runs.csv": 3}


def test_s10_a_study_is_steered_and_nothing_is_trained_again(tmp_path, study, witness):
    folder = Folder(tmp_path)
    before = folder.write(study(20, parallelism=2, enqueue=[{"x": 0.3}])).run()
    edits = {"parameters": [X | {"max": 2}, X | {"name": "y", "default": 0.5}], "enqueue": [{"x": 0.3}, {"x": 1.5}]}
    folder.write(study(21, **edits)).run()
    (folder.state / "trials" / "trial-20.json").unlink()
    after = folder.write(study(23, **edits)).run()
    assert witness.count("start") == dict.fromkeys(range(23), 1)
    assert witness.start_of(20)["params"] == {"x": 1.5, "y": 0.5}
    assert [trial["number"] for trial in after["trials"] if trial["origin"] == "user"] == [0]
    assert after["status"]["best"] == before["status"]["best"] | {"params": {"x": 0.3, "y": 0.5}}
