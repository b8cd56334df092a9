import pytest

from hgivr_core import load_model
from hgivr_core.messages import ModelRequest
from hgivr_core.models.base import CompletedResponse, ModelSession
from hgivr_core.models.remote import providers
from hgivr_core.models.remote.base.transport import get_host
from tests.fake_server import HttpError, make_openai_chunk

BACKENDS = ("openai", "ollama")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in (
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "OLLAMA_HOST",
        providers.GENERIC_KEY_VARIABLE,
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def connect(server):
    """Load a model from a server of `kind`: "ollama", or an OpenAI server's `owned_by`."""

    def load_fake_model(kind="openai", name="stand-in"):
        if kind == "ollama":
            server.ollama_models[name] = {"capabilities": ["vision"]}
            return load_model(f"ollama:{name}", base_url=server.root)
        server.owner = kind
        return load_model(f"openai:{name}", base_url=server.url)

    return load_fake_model


@pytest.fixture
def connect_as_provider(server, connect, monkeypatch):
    """Load the fake server's model as if its address were a hosted provider's `host`."""

    def load_hosted_model(host):
        provider = providers.BY_HOST[host]
        monkeypatch.setitem(providers.BY_HOST, get_host(server.url), provider)
        monkeypatch.setenv(provider.key_variable, "secret-key")
        return connect()

    return load_hosted_model


def reject_with(status, message):
    def raise_error(body=None):
        raise HttpError(status, {"error": {"message": message}})

    return raise_error


def make_request(**fields):
    return ModelRequest.from_prompt(**{"purpose": "answer", "text": "What is it?", **fields})


def get_responses(model, requests, session=None):
    updates = model.generate(requests, session or ModelSession({}))
    return [update.response for update in updates if isinstance(update, CompletedResponse)]


def get_response(model, session=None, **fields):
    [response] = get_responses(model, [make_request(**fields)], session)
    return response


def make_chunk(backend, text="", finish=None, reasoning=None):
    if backend == "ollama":
        message = {"content": text, "thinking": reasoning}
        return {"message": message, "done": finish is not None, "done_reason": finish}
    result = make_openai_chunk(text, finish)
    result["choices"][0]["delta"]["reasoning"] = reasoning
    return result


def get_token_limit(body):
    fields = {**body, **body.get("options", {})}
    return fields.get("max_tokens") or fields.get("max_completion_tokens") or fields["num_predict"]
