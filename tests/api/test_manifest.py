import pytest

from evocontext import SpecError
from evocontext.api.manifest import find_study, read_objects
from evocontext.study.validation import read_spec

CLEAN = """\
apiVersion: evocontext.dev/v1alpha1
kind: EvoContextStudy
metadata: {name: study}
spec:
  task: {dataset: café}
  objectives: [{metric: score, direction: maximize}]
  parameters:
    - {name: lr, type: float, min: 1e-5, max: 1, log: true}
    - {name: day, type: categorical, values: [2024-01-31, "on", 1e-3]}
  budget: {trials: 3}
  trial:
    command:
      - sh
      - -c
      - |
        echo one
        echo two
"""
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\ndata: {debug: on}\n"
AS_ITEM = "  " + CLEAN.replace("\n", "\n  ").rstrip() + "\n"


def spec_in(content):
    return read_spec(find_study(read_objects(content if isinstance(content, bytes) else content.encode()))["spec"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        f"---\n# only a comment\n---\n{CONFIG_MAP}---\n{CLEAN}---\n",
        f"apiVersion: v1\nkind: List\nitems:\n-{AS_ITEM[1:]}",
        CLEAN.replace("log: true", "log: yes"),
        CLEAN + "  llm:\n",
    ],
)
def test_a_file_as_people_save_it_means_what_the_clean_one_does(content):
    assert spec_in(content) == spec_in(CLEAN)


def test_values_mean_what_they_mean_to_kubectl():
    assert spec_in(CLEAN).parameters[1].values == ["2024-01-31", "on", 0.001]
    volume = spec_in(CLEAN + "    volumes: [{name: v, secret: {defaultMode: 0400}}]\n").trial.volumes[0]
    assert volume["secret"]["defaultMode"] == 0o400


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace('"on"', "on"), r'values\[1\]: kubectl reads an unquoted on as a boolean; write "on"'),
        (CLEAN.replace("log: true", "log:true"), r"parameters\[0\].log:true: .*space after the colon"),
        (CLEAN + "  suspend: !!bool maybe\n", "cannot be read"),
        (CLEAN.replace("  budget", "\tbudget"), "line 10.*tab"),
        (CLEAN + "  budget: {trials: 4}\n", "line 18.*duplicate key"),
        (CLEAN + "    args: [--lr=${params.lr}]\n", "line 18.*quotes"),
        (CLEAN.encode("cp1252"), "save it as UTF-8"),
        (f"{CLEAN}---\n{CLEAN}", "2 studies"),
        (CONFIG_MAP, "found ConfigMap"),
        ("", "no document has kind: EvoContextStudy"),
        pytest.param("#" * 2**21, "limit of 1 MiB", id="large"),
        pytest.param("[" * 5000, "limit of 50 levels", id="deep"),
        ("a: &a [*a, *a]", "fewer aliases"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_with_the_cause(content, message):
    with pytest.raises(SpecError, match=message):
        spec_in(content)
