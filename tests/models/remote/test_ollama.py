import pytest

from hgivr_core import InputError, ModelError, load_model
from hgivr_core.models.remote.ollama import list_vision_models
from hgivr_core.trace.events import NoticeEvent
from tests.fake_server import get_images, get_prompt
from tests.scripted_model import run_strategy


def describe_model(family, *capabilities):
    model_info = {"general.architecture": family, f"{family}.context_length": 131072}
    return {"capabilities": ["completion", *capabilities], "model_info": model_info}


@pytest.fixture
def load_ollama_model(server):
    server.ollama_models = {
        "qwen": describe_model("qwen3vl", "vision", "thinking"),
        "llama": describe_model("mllama", "vision"),
        "text": describe_model("llama"),
    }
    return lambda name: load_model(f"ollama:{name}", base_url=server.root)


def test_ollama_sizes_context_and_disables_truncation(server, load_ollama_model, clip):
    assert run_strategy(load_ollama_model("qwen"), "direct", media=clip).answer == "dog"
    [body] = server.bodies
    assert (body["truncate"], body["shift"], body["think"]) == (False, False, False)
    assert body["options"]["num_ctx"] > len(get_images(body)) * 1200 > 8192
    assert "Image 8: Frame at 3.72 s." in get_prompt(body)


def test_ollama_single_image_model_gets_contact_sheet(server, load_ollama_model, clip):
    result = run_strategy(load_ollama_model("llama"), "direct", media=clip)
    assert len(get_images(server.bodies[0])) == 1
    assert "contact sheet" in result.trace.get_events(NoticeEvent)[0].text


def test_ollama_fails_on_error_chunk_with_status_200(server, load_ollama_model):
    server.respond = lambda body: [
        {"message": {"role": "assistant", "content": "Th"}},
        {"error": "runner died"},
    ]
    with pytest.raises(ModelError, match="runner died"):
        run_strategy(load_ollama_model("qwen"), "direct")


def test_ollama_lists_and_loads_only_vision_models(server, load_ollama_model):
    assert list_vision_models(server.root) == ["ollama:qwen", "ollama:llama"]
    with pytest.raises(InputError, match="does not accept images"):
        load_ollama_model("text")
    with pytest.raises(InputError, match="ollama pull other"):
        load_ollama_model("other")
    server.close()
    assert list_vision_models(server.root) == []
    with pytest.raises(ModelError, match="ollama serve"):
        load_ollama_model("qwen")


def test_ollama_sends_key_only_to_configured_host(server, load_ollama_model, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "secret")
    run_strategy(load_ollama_model("qwen"), "direct")
    monkeypatch.setenv("OLLAMA_HOST", server.root)
    run_strategy(load_model("ollama:qwen"), "direct")
    assert server.authorization_headers == ["Bearer none", "Bearer secret"]
