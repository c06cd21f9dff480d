"""The chart, as `helm template` renders it."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Any

import pytest
from ruamel.yaml import YAML

REPO = Path(__file__).parents[2]
CHART = REPO / "charts" / "evocontext"
LOCAL = {"baseUrl": "http://models:11434/v1", "model": "small"}

Json = dict[str, Any]


@pytest.fixture(autouse=True)
def _needs_helm() -> None:
    if shutil.which("helm") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("helm is not on PATH; `make quick` installs it")


def helm(*arguments: str, values: Json | None = None) -> subprocess.CompletedProcess[str]:
    command = ["helm", *arguments, str(CHART), "--namespace", "tuning", "--values", "-"]
    return subprocess.run(command, input=json.dumps(values or {}), capture_output=True, text=True)


def render(values: Json | None = None, release: str = "evocontext") -> dict[str, Json]:
    """The rendered objects by kind, without the CRDs unless the values ask for them."""
    result = helm("template", release, values={"crds": {"install": False}, **(values or {})})
    assert result.returncode == 0, result.stderr
    return {item["kind"]: item for item in YAML(typ="safe").load_all(result.stdout) if item}


def pod(objects: dict[str, Json]) -> Json:
    return dict(objects["Deployment"]["spec"]["template"])


def providers_file(objects: dict[str, Json]) -> Any:
    return json.loads(objects["ConfigMap"]["data"]["providers.json"])


def with_providers(default: str = "", **providers: Any) -> Json:
    return {"llm": {"default": default, "providers": providers}}


def test_lint_finds_nothing() -> None:
    result = helm("lint", "--strict", values=with_providers("local", local=LOCAL))
    assert result.returncode == 0, result.stdout


def test_the_chart_has_the_version_of_the_package() -> None:
    chart = YAML(typ="safe").load(CHART / "Chart.yaml")
    version = tomllib.loads((REPO / "pyproject.toml").read_text())["project"]["version"]
    assert chart["version"] == chart["appVersion"] == version


def test_the_operator_may_do_only_what_it_needs() -> None:
    granted = {
        (group, resource): set(rule["verbs"])
        for rule in render()["ClusterRole"]["rules"]
        for group in rule["apiGroups"]
        for resource in rule["resources"]
    }
    assert granted == {
        ("", "configmaps"): {"get"},
        ("evocontext.dev", "evocontextstudies"): {"get", "list", "watch", "patch"},
        ("evocontext.dev", "evocontextstudies/status"): {"update"},
        ("evocontext.dev", "evocontexttrials"): {"get", "list", "watch", "create", "patch"},
        ("batch", "jobs"): {"get", "list", "watch", "create", "delete"},
        ("", "pods"): {"list", "watch"},
        ("", "pods/log"): {"get"},
        ("", "events"): {"create", "list"},
    }


def test_one_unprivileged_operator_runs_at_a_time() -> None:
    objects = render()
    deployment, spec = objects["Deployment"]["spec"], pod(objects)["spec"]
    assert (deployment["replicas"], deployment["strategy"]) == (1, {"type": "Recreate"})
    assert spec["securityContext"]["runAsNonRoot"]
    assert spec["containers"][0]["securityContext"] == {
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
    }


@pytest.mark.parametrize("release", ["evocontext", "tuning", "a" * 53])
def test_the_objects_find_each_other(release: str) -> None:
    objects = render(release=release)
    account = {"kind": "ServiceAccount", "name": pod(objects)["spec"]["serviceAccountName"]}
    assert objects["ServiceAccount"]["metadata"]["name"] == account["name"]
    assert objects["ClusterRoleBinding"]["subjects"] == [{**account, "namespace": "tuning"}]
    assert objects["Service"]["spec"]["selector"].items() <= pod(objects)["metadata"]["labels"].items()
    assert all(len(item["metadata"]["name"]) <= 63 for item in objects.values())


@pytest.mark.parametrize("tag", ["dev", 7, 20270104])
def test_the_image_is_the_one_named(tag: str | int) -> None:
    objects = render({"image": {"repository": "team/operator", "tag": tag, "pullPolicy": "Never"}})
    container = pod(objects)["spec"]["containers"][0]
    assert (container["image"], container["imagePullPolicy"]) == (f"team/operator:{tag}", "Never")


def test_the_crds_are_optional_and_outlive_the_release() -> None:
    assert "CustomResourceDefinition" not in render()
    crd = render({"crds": {"install": True}})["CustomResourceDefinition"]
    assert crd["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"


def test_there_is_no_provider_until_one_is_defined() -> None:
    assert providers_file(render()) == {"default": None, "providers": {}}


def test_providers_reach_the_operator_with_the_paths_of_their_keys() -> None:
    limits = {"timeoutSeconds": 7.5, "maxTokens": 2_000_000}
    objects = render(
        with_providers(
            "local",
            local=LOCAL,
            hosted={**LOCAL, **limits, "existingSecret": "keys"},
            other={**LOCAL, "existingSecret": "keys", "secretKey": "other-key"},
            removed=None,
        )
    )
    assert providers_file(objects) == {
        "default": "local",
        "providers": {
            "local": LOCAL,
            "hosted": {**LOCAL, **limits, "keyFile": "/etc/evocontext/keys/hosted"},
            "other": {**LOCAL, "keyFile": "/etc/evocontext/keys/other"},
        },
    }
    spec = pod(objects)["spec"]
    mounts = {mount["name"]: mount["mountPath"] for mount in spec["containers"][0]["volumeMounts"]}
    (volume,) = (volume for volume in spec["volumes"] if mounts[volume["name"]] == "/etc/evocontext")
    assert [source["secret"] for source in volume["projected"]["sources"] if "secret" in source] == [
        {"name": "keys", "items": [{"key": "api-key", "path": "keys/hosted"}]},
        {"name": "keys", "items": [{"key": "other-key", "path": "keys/other"}]},
    ]


def test_a_change_of_providers_replaces_the_pod() -> None:
    before = pod(render(with_providers(local=LOCAL)))
    assert pod(render(with_providers(local=LOCAL))) == before
    assert pod(render(with_providers(local={**LOCAL, "model": "large"}))) != before
    assert pod(render(with_providers("local", local=LOCAL))) != before


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        (with_providers("locl", local=LOCAL), "no provider has that name (defined: local)"),
        (with_providers("local"), "set llm.providers.local.baseUrl"),
        (with_providers(a={"model": "small"}), "llm.providers.a.baseUrl must be set"),
        (with_providers(a={**LOCAL, "baseUrl": "models:11434"}), "http:// or https://"),
        (with_providers(a={"baseUrl": LOCAL["baseUrl"]}), "llm.providers.a.model is missing"),
        (with_providers(a={**LOCAL, "baseURL": "x"}), "llm.providers.a.baseURL is unknown. Use baseUrl"),
        (with_providers(a={**LOCAL, "secretKey": "key"}), "Set llm.providers.a.existingSecret"),
        (with_providers(a={**LOCAL, "timeoutSeconds": "2m"}), "a number of seconds above 0"),
        (with_providers(a={**LOCAL, "maxTokens": 0}), "a whole number above 0"),
        (with_providers(a=LOCAL["baseUrl"]), "llm.providers.a must be a map"),
        (with_providers(**{"my model": LOCAL}), "rename it"),
    ],
)
def test_a_mistake_is_refused_with_its_fix(values: Json, advice: str) -> None:
    result = helm("template", "evocontext", values=values)
    assert result.returncode != 0
    assert advice in result.stderr


def test_a_key_put_in_the_values_is_refused_and_not_shown() -> None:
    result = helm("template", "evocontext", values=with_providers(a={**LOCAL, "apiKey": "not-for-logs"}))
    assert "belongs in the Secret" in result.stderr
    assert "not-for-logs" not in result.stdout + result.stderr
