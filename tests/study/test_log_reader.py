"""Whole logs, from bytes to verdict."""

import itertools
import json
import re
import time
import tracemalloc
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from evocontext.api.objectives import Metrics, Objective
from evocontext.api.trial import Verdict
from evocontext.study.log_lines import MAX_LINE
from evocontext.study.log_reader import LogReader

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def reader_of(metric: str = "loss", metrics: Metrics | None = None, **options: Any) -> LogReader:
    return LogReader([Objective(metric=metric, direction="minimize", **options)], metrics or Metrics())


def verdict_of(log: str, metric: str = "loss", code: int = 0, closing: str = "", **options: Any) -> Verdict:
    reader = reader_of(metric, **options)
    reader.feed(log.encode())
    return reader.finish(code, closing)


@pytest.mark.parametrize(
    "last",
    [
        "loss=nan",
        "loss=inf",
        '{"loss": NaN}',
        '{"loss": -Infinity}',
        "loss=tensor(nan)",
        "loss: nan (nan)",
        "loss=1e999",
    ],
)
def test_r1_a_last_value_that_is_not_finite_is_divergence(last: str) -> None:
    verdict = verdict_of(f"loss=0.2\n{last}\n")
    assert (verdict.phase, verdict.reason, verdict.metrics, verdict.line) == ("Failed", "Diverged", {}, last)


SB3 = """\
---------------------------------
| eval/              |          |
|    success_rate    | 0.31     |
| rollout/           |          |
|    ep_rew_mean     | 0.31     |
|    success_rate    | 0.2      |
---------------------------------
"""
NESTED = {"train": {"acc": 1, "loss": 0.2}, "val": {"acc": 1, "loss": 0.31}}


@pytest.mark.parametrize(
    ("metric", "log"),
    [
        ("loss", "\x1b[1;32mloss\x1b[0m: \x1b[1m0.\x1b[0m31\x1b[0m\n"),
        ("loss", "\ufeffloss=0.5\r\nloss=\N{NO-BREAK SPACE}0.31\r\n"),
        ("loss", "\r 10%|█ | 1/10 [00:01<00:09, loss=0.9]\r100%|██| 10/10 [00:09<00:00, loss=0.31]"),
        ("loss", "1/2 [=>.] - ETA: 0s - loss: 0.9\b\b\b\b\r2/2 [===] - 1s 5ms/step - loss: 0.31\n"),
        (
            "loss",
            "INFO loss=0.9\nWARNING loss=0.8\nepoch 3 loss=0.5\nsolver=sgd loss=0.4\nfinal loss: 0.31\n",
        ),
        ("loss", "epoch 1: loss=0.9\nTraining finished with loss=0.31\n"),
        ("loss", 'INFO:trainer: loss=0.9\nResult: {"metrics": {"loss": 0.31}}\n'),
        (
            "val loss",
            "train loss: 0.2\nval loss: 0.3\nNew best val loss: 0.3\nval loss: 0.31\nBest val loss: 0.3",
        ),
        ("val_loss", "Train epoch 1 val_loss=0.5\nfinal val_loss=0.31"),
        ("accuracy", "accuracy=0.31\n    accuracy                           0.93       450\n"),
        (
            "eval_loss",
            "{'eval_loss': 0.4}\n***** eval metrics *****\n  epoch     =   3.0\n  eval_loss =  0.31\n",
        ),
        ("loss", "Training:\n" + "  loss=0.31\n" * 60),
        ("loss", "\rTraining: 50%|█ | 1/2 [00:01<00:01, 1.0it/s]loss=0.5\nloss=0.31\n"),
        ("loss", "11:59:59 AM loss=0.9\n12:00:01 PM loss=0.5\nINFO __main__ loss=0.31\n"),
        ("loss", "epoch=1 loss=0.5\nFinished training. Final loss: 0.31"),
        ("accuracy", "Accuracy on test set: 0.31"),
        ("ep_rew_mean", SB3),
        ("rollout/ep_rew_mean", SB3),
        ("eval/success_rate", SB3),
        ("val.loss", json.dumps(NESTED, indent=2)),
    ],
)
def test_r4_ordinary_logs_are_read_as_a_person_would(metric: str, log: str) -> None:
    assert verdict_of(log, metric).metrics == {metric: 0.31}


@pytest.mark.parametrize(
    ("metric", "log", "candidates"),
    [
        ("accuracy", "accuracy: 93.1%", {93.1, 0.931}),
        ("loss", "loss=0,25", {0.25}),
        ("loss", "loss=1,234.5", {1234.5}),
        ("Acc@1", "Test: [3/9] Loss 0.5 (0.6) Acc@1: 62.5 ( 78.1) Acc@5: 90.0 (91.0)", {62.5, 78.1}),
        ("latency", "latency=12ms", {12}),
        ("loss", "train loss: 0.2\nval loss: 0.5", {0.2, 0.5}),
        ("loss", "train loss: 0.2, val loss: 0.5", {0.2, 0.5}),
        ("loss", "loss: 0.2\nval loss: 0.5", {0.2, 0.5}),
        ("loss", "epoch 1 loss: 0.2 val loss: 0.5", {0.2, 0.5}),
        ("loss", "2024-05-01 12:00:00 INFO loss: 0.2\n2024-05-01 12:00:01 INFO Test loss: 0.5", {0.2, 0.5}),
        ("loss", "policy loss: 0.2\nvalue loss: 0.5", {0.2, 0.5}),
        ("loss", "[train] epoch 1 loss=0.2\n[val] epoch 1 loss=0.5", {0.2, 0.5}),
        ("loss", "actor: loss=0.2\ncritic: loss=0.5", {0.2, 0.5}),
        ("loss", "Train Epoch: 1 [0/600 (0%)]\tLoss: 0.2\nTest set: Average loss: 0.5, n: 3", {0.2, 0.5}),
        ("loss", '{"loss": 0.2, "split": "train"}\n{"loss": 0.5, "split": "val"}', {0.2, 0.5}),
        ("loss", "loss=0.2 (train)\nloss=0.5 (val)", {0.2, 0.5}),
        ("acc", "Acc (train): 0.2, Acc on the test set: 0.5", {0.2, 0.5}),
        ("loss", "loss=0.2 loss=0.5", {0.2, 0.5}),
        ("loss", json.dumps(NESTED), {0.2, 0.31}),
        ("loss", json.dumps(NESTED, indent=2), {0.2, 0.31}),
        ("loss", "Training:\n  loss: 0.2\nValidation:\n  loss: 0.5", {0.2, 0.5}),
        ("acc", "train Loss: 1 Acc: 0.2\nval Loss: 2 Acc: 0.5", {0.2, 0.5}),
        ("acc", "train_loss=1 acc=0.2\nval_loss=2 acc=0.5", {0.2, 0.5}),
        ("acc", "top 1 acc: 0.2\ntop 5 acc: 0.5", {0.2, 0.5}),
        ("auc", "[1]\ttraining's auc: 0.9\tvalid_1's auc: 0.8", {0.9, 0.8}),
        ("success_rate", SB3, {0.31, 0.2}),
    ],
)
def test_r5_ambiguity_fails_at_once_and_every_fix_works(metric: str, log: str, candidates: set[float]) -> None:
    reader = reader_of(metric)
    reader.feed(f"{log}\n".encode())
    assert reader.failure is not None
    assert reader.failure.reason == "AmbiguousMetric"
    assert reader.finish(-15) == reader.failure
    message = str(reader.failure.message)
    fixes = re.findall(r"""For (\S+), set (?:metric to "(.*?)"|metrics.patterns to (\{.*?'\}))\.""", message)
    assert {float(number) for number, _, _ in fixes} == candidates, message
    for number, name, entry in fixes:
        patterns = YAML(typ="safe").load(entry or "{}")
        fixed = verdict_of(f"{log}\n{log}\n", name or metric, metrics=Metrics(patterns=patterns))
        assert fixed.metrics == {name or metric: float(number)}, message


def test_r5_one_name_under_two_banners_is_ambiguous() -> None:
    log = "--- Training ---\nacc: 1\nloss: 0.2\nValidation results:\nacc: 1\nloss: 0.5\n"
    message = str(verdict_of(log).message)
    assert "'training'" in message
    assert "'validation'" in message
    patterns = YAML(typ="safe").load(re.findall(r"\{.*\}", message)[0])
    assert verdict_of(log, metrics=Metrics(patterns=patterns)).metrics == {"loss": 0.5}


def test_a_number_that_no_pattern_can_settle_must_be_printed_plainly() -> None:
    message = str(verdict_of("loss=1,234").message)
    assert "Print it as one plain number" in message
    assert "patterns" not in message


def test_a_recorded_metric_never_fails_the_trial() -> None:
    metrics = Metrics(record=["acc", "f1", "absent", "norm"], patterns={"size": r"(\d+) weights"})
    log = "acc=0.5 other=1\n12 weights\nacc=93% f1=0.7 norm=nan loss=0.2\nacc=0.6\n"
    assert verdict_of(log, metrics=metrics).metrics == {"loss": 0.2, "f1": 0.7, "size": 12}


@pytest.mark.parametrize("pattern", [r"^got (\S+)$", r"\Agot (\S+)\z", r"(?-m)^got (\S+)"])
def test_a_pattern_replaces_the_name_and_sees_one_clean_line(pattern: str) -> None:
    log = "loss=5%\n\x1b[1mgot\x1b[0m 0.25\r\nforgot 3\n"
    assert verdict_of(log, metrics=Metrics(patterns={"loss": pattern})).metrics == {"loss": 0.25}


def test_r6_best_comes_with_its_line_and_the_metrics_of_its_step() -> None:
    log = "".join(f"iter {n} acc={n}\niter {n} loss={loss}\n" for n, loss in enumerate([0.5, 0.1, 0.3]))
    metrics = Metrics(record=["acc"], step="iter")
    assert verdict_of(log, metrics=metrics).metrics == {"loss": 0.3, "acc": 2}
    best = verdict_of(log, metrics=metrics, take="best")
    assert (best.metrics, best.line) == ({"loss": 0.1, "acc": 1}, "iter 1 loss=0.1")


@pytest.mark.parametrize(
    "log",
    [
        "Epoch 1/2\n\r1/9 loss: 0.01\b\b\r9/9 loss: 0.75\nEpoch 2/2\n\r1/9 loss: 0.02\b\b\r9/9 loss: 0.25\n",
        "\rEpoch 0: loss=0.01\n\x1b[A\rEpoch 0: loss=0.75\rEpoch 1: loss=0.75\rEpoch 1: loss=0.25\n",
        "loss=0.75\r\nloss=0.25\r\n",
    ],
)
def test_only_the_last_drawing_of_a_progress_bar_counts(log: str) -> None:
    assert verdict_of(log, take="best").metrics == {"loss": 0.25}
    assert verdict_of(log, take="mean", window=9).metrics == {"loss": 0.5}


def test_the_termination_message_is_read_last() -> None:
    assert verdict_of("", closing='{"loss": 0.1}').metrics == {"loss": 0.1}
    assert verdict_of("train loss=0.5", closing="loss=0.1").metrics == {"loss": 0.1}
    assert verdict_of("train loss=0.5", closing="loss=0.1", take="best").reason == "AmbiguousMetric"


@pytest.mark.parametrize("closing", ['{"loss": 0.25}', "loss=0.25\n", "loss=0.75\nloss=0.25\n"])
def test_a_termination_message_that_repeats_the_log_counts_once(closing: str) -> None:
    verdict = verdict_of("loss=0.5\nloss=0.75\nloss=0.25\n", closing=closing, take="mean", window=3)
    assert verdict.metrics == {"loss": 0.5}


def test_r7_a_missing_metric_names_those_seen_closest_first() -> None:
    noise = "".join(f"layer_{n}=1\n" for n in range(500))
    verdict = verdict_of(f"{noise}val_accuracy=0.9\n{noise}", "accuracy")
    assert (verdict.phase, verdict.reason) == ("Failed", "MetricNotReported")
    assert "'accuracy' (it reported \"val_accuracy\", " in str(verdict.message)
    assert str(verdict.message).endswith("a name that it does report.")


def test_r7_silence_and_an_unmatched_pattern_are_explained() -> None:
    assert "it reported nothing" in str(verdict_of("").message)
    unmatched = verdict_of("loss=1", metrics=Metrics(patterns={"loss": r"cost (\S+)"}))
    assert "No line matched" in str(unmatched.message)


@pytest.mark.parametrize(("code", "ending"), [(1, "exited with code 1"), (-9, "signal 9 (SIGKILL)")])
def test_r8_a_crash_after_the_objective_is_a_failure(code: int, ending: str) -> None:
    verdict = verdict_of("loss=0.2\n" + "noise\n" * 500 + "\x1b[31mValueError: no\x00 disk", code=code)
    assert (verdict.phase, verdict.reason, verdict.metrics) == ("Failed", "Error", {})
    assert ending in str(verdict.message)
    assert str(verdict.message).endswith("noise\nValueError: no  disk")


def test_the_tail_shows_a_progress_bar_once_and_the_unfinished_line() -> None:
    reader = reader_of()
    reader.feed(b"start\n\r1%\r2%\r3%\n\nwaiting \xff")
    assert reader.tail() == "start\n3%\nwaiting \N{REPLACEMENT CHARACTER}"


def test_r9_a_huge_line_and_foreign_bytes_are_read_in_bounded_memory() -> None:
    reader = reader_of()
    tracemalloc.start()
    for chunk in [b"\xff\xfe.x" * 16384] * 80 + [b" loss=0.25 "] + [b"y" * 65536] * 80:
        reader.feed(chunk)
    verdict = reader.finish(0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert verdict.metrics == {"loss": 0.25}
    assert "loss=0.25" in str(verdict.line)
    assert peak < 3_000_000


def test_a_long_line_is_never_cut_inside_a_report() -> None:
    for padding in range(MAX_LINE - 600, MAX_LINE + 10, 3):
        log = "x" * padding + " loss=0.123456 val_loss=9 " + "x" * MAX_LINE
        assert verdict_of(log).metrics == {"loss": 0.123456}


@pytest.mark.parametrize("unit", ["loss", "loss ", "loss=(", "1", " ", "{", "a ", "\x1b[", "\x1b]", "1,", "val "])
def test_repetitive_text_is_read_quickly(unit: str) -> None:
    started = time.process_time()
    filler = unit * (4000 // len(unit))
    verdict = verdict_of(f"{filler} loss=1{filler}\n" * 25, code=1)
    assert verdict.phase == "Failed"
    assert time.process_time() - started < 2


FRAGMENTS = [
    *(b"loss", b"val ", b"acc", b"=", b": ", b"0.5", b"1", b"nan", b"%", b",", b" ", b"{", b"}", b'"', b"("),
    *(b"\n", b"\r", b"\r\n", b"\b", b"\x1b[1m", b"\xff", "é".encode(), b"epoch 1 ", b"x" * 5000, b"|", b"] "),
    *(b"loss=0.25\n", b"loss=0.75\r", b"acc=3 ", b"got 2"),
]
logs = st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=4), max_size=40).map(b"".join)
takes = st.sampled_from([{}, {"take": "best"}, {"take": "mean", "window": 3}])
EXTRAS = Metrics(record=["acc"], patterns={"size": r"got (\S+)"})


@seeded
@given(logs, takes, st.lists(st.integers(1, 9000) | st.integers(1, 9), min_size=1, max_size=5))
def test_chunking_never_changes_the_verdict(log: bytes, take: dict[str, Any], sizes: list[int]) -> None:
    whole, chunked = reader_of(metrics=EXTRAS, **take), reader_of(metrics=EXTRAS, **take)
    whole.feed(log)
    position = 0
    for size in itertools.cycle(sizes):
        if position >= len(log):
            break
        chunked.feed(log[position : position + size])
        position += size
    assert chunked.tail() == whole.tail()
    assert chunked.finish(0) == whole.finish(0)


@seeded
@given(logs | st.binary(), takes, st.sampled_from([0, 0, 0, 1, -9, -99]), st.text())
def test_any_bytes_give_a_verdict_that_can_be_stored(log: bytes, take: dict[str, Any], code: int, closing: str) -> None:
    reader = reader_of(metrics=EXTRAS, **take)
    reader.feed(log)
    verdict = reader.finish(code, closing)
    assert Verdict.model_validate_json(verdict.model_dump_json()) == verdict
    assert len(verdict.message or "") <= 2000
    assert len(verdict.line or "") <= 500
    assert len(reader.tail()) <= 1000
