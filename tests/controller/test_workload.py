import pytest

from evocontext.cluster.workload import Workload


def pod(phase, state=None, deleted=False, **status):
    containers = [{"name": "trainer", "state": state}] if state else []
    metadata = {"deletionTimestamp": "2030-01-01T00:00:00Z"} if deleted else {}
    return Workload({}, {"metadata": metadata, "status": {"phase": phase, "containerStatuses": containers, **status}})


def exited(code, reason):
    return {"terminated": {"exitCode": code, "reason": reason, "startedAt": "2030-01-01T00:00:00Z"}}


@pytest.mark.parametrize(
    ("workload", "disrupted"),
    [
        (pod("Succeeded", exited(0, "Completed")), False),
        (pod("Failed", exited(137, "OOMKilled")), False),
        (pod("Failed", exited(128, "StartError")), False),
        (pod("Succeeded", exited(0, "Completed"), deleted=True), True),
        (pod("Succeeded", exited(0, "Completed"), conditions=[{"type": "DisruptionTarget", "status": "True"}]), True),
        (pod("Failed", exited(137, "Error"), reason="Evicted"), True),
        (pod("Failed", exited(255, "Unknown")), True),
    ],
)
def test_only_the_trainers_own_end_is_its_outcome(workload, disrupted):
    assert (workload.disruption is not None, workload.rejected) == (disrupted, False)


def test_a_pod_that_its_node_refuses_is_an_obstacle():
    workload = pod("Failed", reason="UnexpectedAdmissionError", message="no healthy devices")
    assert workload.rejected and workload.obstacle == ("UnexpectedAdmissionError", "no healthy devices")
