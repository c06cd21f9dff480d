"""The cluster as a user sees it, through kubectl."""

import json
import subprocess
from contextlib import contextmanager

from tests.support.studies import eventually, manifest

OPERATOR_NAMESPACE = "evocontext-system"
_OPERATOR = ("-n", OPERATOR_NAMESPACE, "-l", "app.kubernetes.io/name=evocontext")


class Refused(Exception):
    pass


def kubectl(*arguments, body=None):
    done = subprocess.run(["kubectl", *arguments], input=body and json.dumps(body), capture_output=True, text=True)
    if done.returncode:
        raise Refused(done.stderr)
    return done.stdout


def operator_log():
    try:
        return kubectl("logs", *_OPERATOR, "--tail=60")
    except Refused as error:
        return str(error)


def kill_operator():
    kubectl("delete", "pod", *_OPERATOR, "--grace-period=0", "--force")


@contextmanager
def operator_away():
    kubectl("scale", "deployment", *_OPERATOR, "--replicas=0")
    eventually(lambda: not kubectl("get", "pods", *_OPERATOR, "-o", "name"))
    try:
        yield
    finally:
        kubectl("scale", "deployment", *_OPERATOR, "--replicas=1")


class Namespace:
    def __init__(self, name):
        self.name = name

    def kubectl(self, *arguments, body=None):
        return kubectl("-n", self.name, *arguments, body=body)

    def items(self, kind, *selectors):
        return json.loads(self.kubectl("get", kind, *selectors, "-o", "json"))["items"]

    def apply(self, spec, name="study", labels=None):
        self.kubectl("apply", "-f", "-", body=manifest(spec, name, labels))

    def edit(self, name="study", **fields):
        self.kubectl("patch", "ecs", name, "--type=merge", "-p", json.dumps({"spec": fields}))

    def status(self, name="study"):
        return json.loads(self.kubectl("get", "ecs", name, "-o", "json")).get("status", {})

    def trials(self):
        return sorted(self.items("ect"), key=lambda trial: trial["spec"]["number"])

    def wait(self, condition="Complete", name="study", seconds=120):
        self.kubectl("wait", f"--for=condition={condition}", f"ecs/{name}", f"--timeout={seconds}s")
        return self.status(name)

    def wait_for_phase(self, number, phase):
        eventually(lambda: [t for t in self.trials() if (t["spec"]["number"], t["run"]["phase"]) == (number, phase)])

    def wait_until_no_pod_runs(self):
        eventually(lambda: all(pod["status"]["phase"] in ("Succeeded", "Failed") for pod in self.items("pods")))


def condition(status, kind):
    return next(found for found in status["conditions"] if found["type"] == kind)
