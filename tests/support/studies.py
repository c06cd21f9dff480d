import time

from evocontext import Optimizer

X = {"name": "x", "type": "float", "min": 0, "max": 1}
MIXED = [
    X,
    {"name": "lr", "type": "float", "min": 1e-5, "max": 1e-1, "log": True},
    {"name": "hidden", "type": "int", "min": 16, "max": 256, "step": 16},
    {"name": "batch", "type": "ordinal", "values": [16, 32, 64]},
    {"name": "solver", "type": "categorical", "values": ["adam", "sgd"]},
    {"name": "momentum", "type": "float", "min": 0, "max": 1, "step": 0.5, "when": {"solver": ["sgd"]}},
]


def spec(trials=15, **fields):
    objectives = [{"metric": "score", "direction": "maximize"}]
    return {"objectives": objectives, "parameters": [X], "budget": {"trials": trials}, "seed": 7, **fields}


def manifest(spec, name="study", labels=None):
    return {
        "apiVersion": "evocontext.dev/v1alpha1",
        "kind": "EvoContextStudy",
        "metadata": {"name": name, "labels": labels or {}},
        "spec": spec,
    }


def config_map(name, **files):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": files}


def score(params):
    return -((params["x"] - 0.3) ** 2)


def optimize(spec, objective=score, history=None):
    optimizer = Optimizer(spec, history)
    while trial := optimizer.ask():
        value = objective(trial.params)
        optimizer.tell(trial, None if value is None else {"score": value})
    return optimizer


def eventually(check, seconds=60):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, f"still {found!r} after {seconds} s"
        time.sleep(0.2)
    return found


def rows_of(history):
    return sorted(history.leaders, key=lambda row: -row.number)
