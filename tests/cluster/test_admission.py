"""Mistakes, on the real API server."""

from pathlib import Path

import pytest

from tests.cluster.kube import Refused, condition, kubectl
from tests.support.mistakes import REFUSED_BY_THE_SERVER_TOO, TRAINER, UNSEEN_BY_CEL, with_mistake
from tests.support.studies import eventually, spec

pytestmark = pytest.mark.cluster


def test_kubectl_apply_refuses_what_cel_can_see(namespace):
    for fields, field, fix in REFUSED_BY_THE_SERVER_TOO:
        with pytest.raises(Refused) as refusal:
            namespace.apply(with_mistake(fields))
        assert field in str(refusal.value) and fix in str(refusal.value)


def test_any_other_mistake_fails_the_study_until_it_is_edited(namespace, witness):
    cases = [
        *UNSEEN_BY_CEL,
        ({"llm": {"provider": "scripte"}}, "spec.llm.provider", "mean scripted"),
        ({"algorithm": {"name": "evocontext"}}, "spec.algorithm.name", "needs a language model"),
        ({"trial": TRAINER | {"tolerations": [{"keey": "a"}]}}, "spec.trial", "keey"),
    ]
    for index, (fields, _, _) in enumerate(cases):
        namespace.apply(with_mistake(fields), f"case-{index}")
    for index, (_, field, fix) in enumerate(cases):
        failure = condition(namespace.wait("Failed", f"case-{index}"), "Failed")
        assert failure["reason"] == "InvalidSpec" and field in failure["message"] and fix in failure["message"]
    assert not namespace.trials()
    namespace.apply(spec(trials=1, trial=witness.trainer()), "case-0")
    assert eventually(lambda: namespace.status("case-0")["phase"] == "Succeeded")


def test_the_examples_are_accepted_and_the_fields_explained(namespace):
    examples = Path(__file__).parents[2] / "examples"
    accepted = namespace.kubectl("apply", "--dry-run=server", "-f", str(examples))
    assert accepted.count("created") == len(list(examples.glob("*.yaml")))
    assert "logarithmic" in kubectl("explain", "ecs.spec.parameters.log")


def test_the_operator_may_neither_read_secrets_nor_create_pods(namespace):
    operator = "--as=system:serviceaccount:evocontext-system:evocontext"
    assert namespace.kubectl("auth", "can-i", "create", "jobs", operator).strip() == "yes"
    for verb, resource in [("get", "secrets"), ("create", "pods"), ("delete", "evocontexttrials")]:
        with pytest.raises(Refused):
            namespace.kubectl("auth", "can-i", verb, resource, operator)
