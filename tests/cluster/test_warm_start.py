"""Warm starts, and steering a study while it runs."""

import uuid

import pytest

from tests.cluster.kube import Namespace, condition, kubectl, operator_away
from tests.support.studies import X, config_map, eventually, spec

pytestmark = pytest.mark.cluster

TEAM = {"team": "vision"}
SPREADSHEET = "\ufeffX;Score\r\n0,25;99,5\r\n;\r\n0,9;64\r\n1,5;10\r\n"


def used(status):
    return {source["name"]: source["used"] for source in status["warmStart"]["sources"]}


def params_of(namespace, name):
    return [trial["spec"]["params"] for trial in namespace.trials() if trial["spec"]["study"] == name]


def test_s7_s8_sources_are_read_once_and_their_loss_changes_nothing_even_after_a_restart(namespace, witness):
    trainer, opposite = witness.trainer(), [{"metric": "score", "direction": "minimize"}]
    namespace.apply(spec(2, trial=trainer), "named")
    namespace.apply(spec(1, trial=trainer, seed=1), "labelled", TEAM)
    namespace.apply(spec(1, trial=trainer, objectives=opposite), "opposite", TEAM)
    namespace.kubectl("apply", "-f", "-", body=config_map("runs", sheet=SPREADSHEET))
    for name in ("named", "labelled", "opposite"):
        namespace.wait(name=name)
    wanted = {"studies": ["named"], "selector": {"matchLabels": TEAM}, "configMap": "runs"}
    namespace.apply(spec(3, trial=trainer, warmStart=wanted), "undisturbed")
    expected = namespace.wait(name="undisturbed")
    assert used(expected) == {"named": 2, "labelled": 1, "opposite": 0, "runs/sheet": 2}
    assert expected["warmStart"]["skipped"] == 2 and expected["best"]["number"] >= 0
    assert "it minimizes score" in namespace.kubectl("get", "events", "--field-selector=reason=WarmStart")
    witness.hold(0)
    namespace.apply(spec(3, trial=trainer, warmStart=wanted), labels=TEAM)
    witness.wait_for("start", 0, times=5)
    with operator_away():
        namespace.kubectl("delete", "ecs", "named", "labelled")
        namespace.kubectl("apply", "-f", "-", body=config_map("runs", sheet="x,score\n0.6,1\n"))
    witness.release()
    assert namespace.wait()["warmStart"] == expected["warmStart"]
    assert params_of(namespace, "study") == params_of(namespace, "undisturbed")
    namespace.kubectl("annotate", "ecs", "study", "evocontext.dev/history-")
    namespace.edit(budget={"trials": 4})
    eventually(lambda: namespace.status()["trials"]["succeeded"] == 4)
    assert used(namespace.status()) == {"named": 0, "opposite": 0, "runs/sheet": 1}


def test_a_study_waits_for_a_source_in_its_own_namespace(namespace, witness):
    def stall():
        return condition(namespace.status(), "Stalled")["message"]

    other = Namespace(f"test-{uuid.uuid4().hex[:8]}")
    kubectl("create", "namespace", other.name)
    try:
        other.apply(spec(1, trial=witness.trainer(), suspend=True), "earlier")
        other.kubectl("apply", "-f", "-", body=config_map("runs", sheet=SPREADSHEET))
        namespace.apply(spec(1, trial=witness.trainer(), warmStart={"studies": ["earlier"], "configMap": "runs"}))
        assert condition(namespace.wait("Stalled"), "Stalled")["reason"] == "WarmStartUnavailable"
        assert "no study earlier" in stall() and "no ConfigMap runs" in stall()
    finally:
        kubectl("delete", "namespace", other.name, "--wait=false")
    namespace.apply(spec(1, trial=witness.trainer(), suspend=True), "earlier")
    namespace.kubectl("apply", "-f", "-", body=config_map("runs", sheet="x,loss\n0.5,1\n"))
    eventually(lambda: "runs/sheet: no column is named score" in stall())
    assert not namespace.trials()
    # Nearly all that a ConfigMap holds, and more than an annotation does.
    large = "x,score\n" + "".join(f"{n * 0.6180339887 % 1},{n * 0.7548776662 % 1}\n" for n in range(25_000))
    namespace.kubectl("replace", "-f", "-", body=config_map("runs", sheet=large))
    counts = namespace.wait(seconds=240)["warmStart"]
    assert counts["used"] > 4000 and counts["used"] + counts["skipped"] == 25_000


def test_s10_a_running_study_is_steered_and_nothing_is_trained_again(namespace, witness):
    witness.hold(18, 19)
    first = spec(23, parallelism=2, trial=witness.trainer(), enqueue=[{"x": 0.3}])
    namespace.apply(first)
    for number in (9, 18, 19):
        witness.wait_for("start", number)
    namespace.apply(first | {"enqueue": [{"x": 0.3}, {"x": 1.5}]})
    assert "spec.enqueue[1].x: is 1.5" in condition(namespace.wait("Failed"), "Failed")["message"]
    parameters = [X | {"max": 2}, X | {"name": "y", "default": 0.5}]
    steered = first | {"parameters": parameters, "enqueue": [{"x": 0.3}, {"x": 1.5}, {"x": 2.0, "y": 1.0}]}
    namespace.apply(steered)
    witness.release()
    namespace.wait()
    assert [witness.start_of(n)["argv"] for n in (20, 21)] == [["--x=1.5", "--y=0.5"], ["--x=2.0", "--y=1.0"]]
    namespace.kubectl("delete", "ect", "study-20")
    namespace.apply(steered | {"budget": {"trials": 24}})
    namespace.wait_for_phase(23, "Succeeded")
    status = namespace.wait()
    assert witness.count("start") == dict.fromkeys(range(24), 1)
    assert [trial["spec"]["number"] for trial in namespace.trials() if trial["spec"]["origin"] == "user"] == [0, 21]
    assert status["best"]["params"] == {"x": 0.3, "y": 0.5} and status["enqueue"] == {"started": 3, "waiting": 0}
