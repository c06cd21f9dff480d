import asyncio
import json
import os
import socket
import time

import pytest

from evocontext import Optimizer, SpecError
from tests.support.model_server import TRICKLE, ModelServer, Raw, configurations
from tests.support.studies import MIXED, optimize, spec

KEY = "a-secret-key"
ANSWER = configurations({"x": 0.1}, {"x": 0.2}, {"x": 0.4})
LLM = {"algorithm": {"name": "llm"}}


def train(optimizer, count):
    for _ in range(count):
        optimizer.tell(optimizer.ask(), {"score": 1})
    return optimizer.status.condition("LLMAvailable")


@pytest.mark.parametrize(
    ("fault", "reason", "fix"),
    [
        (Raw(401, {"error": {"message": f"Incorrect key {KEY}"}}), "Unauthorized", "OPENAI_API_KEY"),
        (Raw(404, {"error": "no such model"}), "NotFound", "'scripted'"),
        (Raw(429), "RateLimited", "quota"),
        (Raw(500, f"crashed on {KEY}"), "ServerError", "server's log"),
        (Raw(200, "<html>Sign in</html>", [("Content-Type", "text/html")]), "BadResponse", "baseUrl"),
        (Raw(200, {"choices": []}), "BadResponse", "baseUrl"),
        (Raw(200, " " * 2_000_000), "BadResponse", "limit"),
        (Raw(200, "{", [("Content-Length", "100")]), "Unreachable", "baseUrl"),
    ],
)
def test_l3_the_study_goes_on_says_why_and_tries_again_later(model, monkeypatch, fault, reason, fix):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("evocontext.llm.faults._QUICK_SECONDS", 60)
    model.script.append(fault)
    optimizer = Optimizer(spec(**LLM))
    availability = train(optimizer, 3)
    assert (availability.status, availability.reason) == ("False", reason)
    assert fix in availability.message and KEY not in availability.message
    assert train(optimizer, 3).status == "True"
    assert [trial.origin for trial in optimizer.trials] == ["design", "genetic", "genetic", "llm", "llm", "llm"]
    assert (optimizer.status.llm.calls, optimizer.status.llm.fallbacks) == (2, 3)


def test_l3_a_reply_that_trickles_ends_at_the_deadline_and_the_model_gets_a_rest(model, monkeypatch):
    monkeypatch.setenv("EVOCONTEXT_LLM_TIMEOUT_SECONDS", "1.1")
    model.otherwise = TRICKLE
    optimizer = Optimizer(spec(**LLM))
    assert train(optimizer, 9).reason == "Timeout"
    assert len(model.requests) == 1


def test_l3_retry_after_is_respected(model):
    model.script.append(Raw(429, "", [("Retry-After", "2")]))
    optimizer = Optimizer(spec(**LLM))
    assert train(optimizer, 6).reason == "RateLimited"
    assert len(model.requests) == 1
    time.sleep(2)
    assert train(optimizer, 1).status == "True"


def test_l3_nobody_listens(model, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        assert train(Optimizer(spec(**LLM)), 2).reason == "Unreachable"


def test_l3_a_mistyped_port_ends_no_study(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:114340/v1")
    assert train(Optimizer(spec(**LLM)), 2).reason == "Unreachable"


def test_headers_meant_for_another_service_are_not_sent(model, monkeypatch):
    for variable, value in {"ORG_ID": "private", "PROJECT_ID": "private", "CUSTOM_HEADERS": "X-Team: private"}.items():
        monkeypatch.setenv(f"OPENAI_{variable}", value)
    train(Optimizer(spec(**LLM)), 1)
    assert "private" not in str(model.headers[0])


def test_a_redirect_is_not_followed(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer() as elsewhere:
        model.otherwise = Raw(307, "", [("Location", f"{elsewhere.url}/chat/completions")])
        assert train(Optimizer(spec(**LLM)), 1).reason == "Redirected"
    assert not elsewhere.requests
    assert model.headers[0]["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("option", "complaint"),
    [("response_format", "unsupported"), ("temperature", "temperature is fixed"), ("max_tokens", "no max_tokens")],
)
def test_an_option_that_the_server_refuses_is_left_out_from_then_on(model, monkeypatch, option, complaint):
    monkeypatch.setenv("EVOCONTEXT_LLM_MAX_TOKENS", "500")
    answers = [ANSWER, configurations({"x": 0.7})]
    model.otherwise = lambda body: Raw(400, {"error": {"message": complaint}}) if option in body else answers.pop(0)
    optimizer = optimize(spec(4, **LLM))
    assert [option in request for request in model.requests] == [True, False, False]
    assert {trial.origin for trial in optimizer.trials} == {"llm"}
    assert optimizer.status.llm.calls == 3


def test_max_calls_is_never_exceeded(model):
    model.script += [ANSWER, "nonsense"]
    optimizer = optimize(spec(9, llm={"maxCalls": 2}, **LLM))
    assert (len(model.requests), optimizer.status.llm.fallbacks) == (2, 6)
    assert optimizer.status.condition("LLMAvailable").reason == "CallLimitReached"


def test_nothing_is_sent_unless_a_model_is_named(model, monkeypatch):
    monkeypatch.delenv("EVOCONTEXT_LLM_MODEL")
    optimize(spec(4))
    assert not model.requests
    optimize(spec(1, llm={"model": "named", "temperature": 0.7}))
    assert (model.requests[0]["model"], model.requests[0]["temperature"]) == ("named", 0.7)
    assert "Authorization" not in model.headers[0]


def test_a_model_without_an_address_is_a_mistake(monkeypatch):
    with pytest.raises(SpecError, match="set OPENAI_BASE_URL"):
        Optimizer(spec(llm={"model": "named"}))
    monkeypatch.setenv("OPENAI_BASE_URL", "localhost:11434")
    with pytest.raises(SpecError, match="OPENAI_BASE_URL: must start with http"):
        Optimizer(spec(llm={"model": "named"}))


def test_it_works_inside_a_notebooks_event_loop(model):
    async def cell():
        return Optimizer(spec(**LLM)).ask()

    assert asyncio.run(cell()).origin == "llm"


@pytest.mark.model
def test_a_real_model_proposes_and_its_repeats_are_caught(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", os.environ["EVOCONTEXT_TEST_MODEL_URL"])
    monkeypatch.setenv("EVOCONTEXT_LLM_MAX_TOKENS", "400")
    optimizer = optimize(spec(6, parameters=MIXED, llm={"model": os.environ["EVOCONTEXT_TEST_MODEL"]}, **LLM))
    proposed = [trial for trial in optimizer.trials if trial.origin == "llm"]
    assert len({json.dumps(trial.params) for trial in optimizer.trials}) == 6
    assert optimizer.status.llm.tokens > 0 and optimizer.status.condition("LLMAvailable").status == "True"
    assert optimizer.status.llm.fallbacks == 6 - len(proposed) < 6
