import json
import os
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.cluster.kube import OPERATOR_NAMESPACE, Namespace, kubectl, operator_log
from tests.support.model_server import ModelServer
from tests.support.witness import Witness

CHART = Path(__file__).parents[2] / "charts" / "evocontext"
KEY = "key-of-the-scripted-provider"


@pytest.fixture(scope="session")
def provider():
    with ModelServer(os.environ["EVOCONTEXT_TEST_HOST"]) as server:
        server.key = KEY
        yield server


@pytest.fixture(scope="session")
def operator(provider):
    """The chart, installed as an administrator would."""
    repository, tag = os.environ["EVOCONTEXT_TEST_OPERATOR_IMAGE"].rsplit(":", 1)
    providers = {"scripted": {"baseUrl": provider.url, "model": "scripted", "existingSecret": "model-key"}}
    if url := os.environ.get("EVOCONTEXT_TEST_MODEL_URL"):
        providers["real"] = {"baseUrl": url, "model": os.environ["EVOCONTEXT_TEST_MODEL"], "maxTokens": 400}
    metadata = {"name": "model-key", "namespace": OPERATOR_NAMESPACE}
    for body in [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": OPERATOR_NAMESPACE}},
        {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"api-key": KEY}},
    ]:
        kubectl("apply", "-f", "-", body=body)
    values = {"image": {"repository": repository, "tag": tag}, "llm": {"providers": providers}}
    install = ["helm", "upgrade", "--install", "evocontext", CHART, "-n", OPERATOR_NAMESPACE, "--wait", "-f", "-"]
    subprocess.run(install, input=json.dumps(values), text=True, check=True)


@pytest.fixture
def namespace(operator):
    space = Namespace(f"test-{uuid.uuid4().hex[:8]}")
    kubectl("create", "namespace", space.name)
    yield space
    print(space.kubectl("get", "evocontext,jobs,pods", "-o", "wide"), log := operator_log(), sep="\n")
    space.kubectl("delete", "ecs", "--all", "--wait=false")
    kubectl("delete", "namespace", space.name, "--wait=false")
    assert "Traceback" not in log
    assert KEY not in log


@pytest.fixture
def witness():
    with Witness(os.environ["EVOCONTEXT_TEST_HOST"]) as server:
        yield server
