"""No training is lost or repeated. The verdict comes from the trainers' own record."""

import time
from collections import Counter

import pytest

from tests.cluster.kube import Refused, condition, kill_operator, operator_away
from tests.support.studies import eventually, score, spec

pytestmark = pytest.mark.cluster


def test_killing_the_operator_loses_and_repeats_nothing(namespace, witness):
    llm = {"algorithm": {"name": "evocontext"}, "llm": {"provider": "scripted"}}
    namespace.apply(spec(trials=12, parallelism=2, trial=witness.trainer(), **llm))
    for event, number, delay in [("start", 0, 0), ("end", 3, 0.6), ("end", 7, 1.6)]:
        witness.wait_for(event, number)
        time.sleep(delay)  # So that the kills fall before, during and after the reading of a result.
        kill_operator()
    status = namespace.wait()
    assert witness.count("start") == witness.count("end") == Counter(range(12))
    trained = [witness.start_of(number)["params"] for number in range(12)]
    assert [trial["run"]["value"] for trial in namespace.trials()] == [score(params) for params in trained]
    assert len({params["x"] for params in trained}) == status["trials"]["created"] == 12


def test_what_happens_while_the_operator_is_away_is_sorted_out(namespace, witness):
    witness.hold(0, 1)
    namespace.apply(spec(trials=2, parallelism=2, trial=witness.trainer()))
    namespace.wait_for_phase(0, "Running")
    namespace.wait_for_phase(1, "Running")
    with operator_away():
        witness.release()
        namespace.kubectl("wait", "--for=condition=Complete", "jobs", "--all")
        namespace.kubectl("delete", "pod", "-l", "evocontext.dev/trial=study-1")
    namespace.wait()
    assert [trial["run"].get("reason") for trial in namespace.trials()] == [None, "ResultLost"]
    assert witness.count("start") == {0: 1, 1: 1}


def test_a_disrupted_trainer_that_exits_cleanly_runs_again_and_gives_no_result(namespace, witness):
    witness.hold(0, 1, 2)
    namespace.apply(spec(trials=3, parallelism=3, trial=witness.trainer()))
    witness.wait_for("start", 0, 1, 2)
    [evicted] = namespace.items("pods", "-l", "evocontext.dev/trial=study-0")
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": evicted["metadata"]["name"]}}
    path = f"/api/v1/namespaces/{namespace.name}/pods/{evicted['metadata']['name']}/eviction"
    namespace.kubectl("create", "--raw", path, "-f", "-", body=eviction)
    namespace.kubectl("delete", "pod", "-l", "evocontext.dev/trial=study-1", "--wait=false")
    namespace.kubectl("delete", "job", "-l", "evocontext.dev/trial=study-2", "--wait=false")
    witness.wait_for("start", 0, 1, 2, times=2)
    witness.release()
    status = namespace.wait()
    assert (status["trials"]["created"], status["trials"]["succeeded"]) == (3, 3)
    assert status["bestValue"] <= 0
    assert [(trial["run"]["attempt"], trial["run"]["disruptions"]) for trial in namespace.trials()] == [(2, 1)] * 3


def test_deleting_a_trial_refunds_nothing_and_a_result_cannot_be_changed(namespace, witness):
    witness.hold(1)
    namespace.apply(spec(trials=3, trial=witness.trainer(gpus=1)))
    witness.wait_for("start", 1)
    namespace.wait_for_phase(0, "Succeeded")
    for change in ('{"run": {"value": 5}}', '{"spec": {"params": {"x": 0.123}}}'):
        with pytest.raises(Refused, match="never changes"):
            namespace.kubectl("patch", "ect", "study-0", "--type=merge", "-p", change)
    hours = eventually(lambda: namespace.status()["gpuHours"])
    namespace.kubectl("delete", "ect", "study-0", "study-1")
    status = namespace.wait()
    assert [trial["spec"]["number"] for trial in namespace.trials()] == [2]
    assert witness.count("start") == Counter(range(3))
    assert status["trials"]["created"] == 3 and status["gpuHours"] > hours
    namespace.wait_until_no_pod_runs()


def test_a_study_made_again_adopts_nothing(namespace, witness):
    study = spec(trials=1, trial=witness.trainer())
    namespace.apply(study)
    namespace.wait()
    namespace.kubectl("delete", "ecs", "study", "--cascade=orphan")
    namespace.apply(study)
    status = namespace.wait("Stalled")
    assert (condition(status, "Stalled")["reason"], status["trials"]["created"]) == ("NameTaken", 0)
    namespace.kubectl("delete", "ect", "study-0")
    assert condition(namespace.wait(), "Stalled")["status"] == "False"
    assert witness.count("end") == {0: 2}


def test_a_restored_study_waits_for_a_word_and_then_goes_on(namespace, witness):
    witness.hold(2)
    namespace.apply(spec(trials=4, trial=witness.trainer()))
    namespace.wait_for_phase(2, "Running")
    namespace.wait_for_phase(1, "Succeeded")
    backup = namespace.items("ecs,ect")
    namespace.kubectl("delete", "ecs", "study", "--cascade=foreground")
    eventually(lambda: not namespace.items("ect,jobs,pods"))
    witness.release()
    for body in backup:
        metadata = {field: body["metadata"].get(field) for field in ("name", "labels", "annotations")}
        namespace.kubectl("create", "-f", "-", body=body | {"metadata": metadata})
    stall = condition(namespace.wait("Stalled"), "Stalled")
    assert stall["reason"] == "Restored" and not namespace.items("jobs")
    namespace.kubectl(*stall["message"].split("`")[1].split()[1:])
    assert namespace.wait()["trials"]["succeeded"] == 4
    assert witness.count("end") == Counter(range(4))
    assert all(trial["metadata"]["ownerReferences"] for trial in namespace.trials())
