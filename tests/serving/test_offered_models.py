import pytest

from hgivr_core import InputError, run
from hgivr_core.models import ModelCache
from hgivr_core.serving.offered_models import OfferedModels
from hgivr_core.serving.settings import ServerSettings
from tests.scripted_model import IMAGE
from tests.serving.conftest import PUBLIC_SETTINGS


@pytest.mark.parametrize(
    ("label", "base_url"),
    [("openai:costly", None), ("/some/directory", None), ("openai:x", "http://127.0.0.1:9")],
)
def test_resolve_spec_refuses_unlisted_model_or_url_on_public_site(label, base_url):
    with pytest.raises(InputError, match="offers only local, openai:x"):
        OfferedModels(PUBLIC_SETTINGS).resolve_spec(label, base_url)


def test_labels_hide_path_of_model_directory(tmp_path):
    models = OfferedModels(ServerSettings(models=(str(tmp_path),), behind_proxy=True, bits=8))
    assert list(models.specs) == [tmp_path.name]
    spec = models.resolve_spec(tmp_path.name)
    assert (spec.name, spec.bits) == (str(tmp_path), 8)
    assert models.resolve_spec(" ") == spec


@pytest.mark.parametrize("backend", ["openai", "ollama"])
def test_resolve_spec_gives_no_key_to_typed_url(monkeypatch, server, other_server, backend):
    for name in ("HGIVR_API_KEY", "OPENAI_API_KEY", "OLLAMA_API_KEY", "HF_TOKEN"):
        monkeypatch.setenv(name, "secret")
    other_server.ollama_models = {"x": {"capabilities": ["vision"], "model_info": {}}}
    models = OfferedModels(ServerSettings(models=("openai:x",), base_url=server.url))
    model = ModelCache().load(models.resolve_spec(f"{backend}:x", other_server.url))
    run(IMAGE, "What?", model=model, strategy="direct")
    assert other_server.bodies
    assert "secret" not in str(other_server.headers)


@pytest.mark.parametrize("typed_url", ["", " {}/ "])
def test_resolve_spec_gives_key_to_configured_url(monkeypatch, server, typed_url):
    monkeypatch.setenv("HGIVR_API_KEY", "secret")
    models = OfferedModels(ServerSettings(models=("openai:x",), base_url=server.url))
    model = ModelCache().load(models.resolve_spec(None, typed_url.format(server.url)))
    run(IMAGE, "What?", model=model, strategy="direct")
    assert set(server.authorization_headers) == {"Bearer secret"}
