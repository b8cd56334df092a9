import pickle

import pytest

from hgivr_core import InputError, load_model
from hgivr_core.models import ModelSpec
from hgivr_core.models.urls import UntrustedUrl


@pytest.mark.parametrize(
    ("name", "backend", "public_name"),
    [
        (" org/model ", None, "org/model"),
        ("/home/ada/tuned", None, "tuned"),
        ("C:\\Users\\ada\\tuned", None, "tuned"),
        ("ollama:qwen3-vl:8b", "ollama", "ollama:qwen3-vl:8b"),
        ("openai:/home/ada/smol.gguf", "openai", "openai:smol.gguf"),
        ("openai", None, "openai"),
        ("providers:x", None, "providers:x"),
    ],
)
def test_spec_parses_name(name, backend, public_name):
    spec = ModelSpec(name)
    assert (spec.backend, spec.is_remote) == (backend, backend is not None)
    assert spec.public_name == public_name


def test_spec_ignores_bits_of_remote_model():
    assert ModelSpec("openai:x", bits=4) == ModelSpec("openai:x")
    assert ModelSpec("org/x", bits=4) != ModelSpec("org/x")


def test_spec_keeps_untrusted_url_when_pickled():
    spec = ModelSpec("openai:x", UntrustedUrl("http://127.0.0.1:1/v1"))
    copy = pickle.loads(pickle.dumps(spec))
    assert copy == spec
    assert isinstance(copy.base_url, UntrustedUrl)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "openai:"}, "names no model"),
        ({"name": "org/x", "base_url": "http://127.0.0.1:1"}, "needs a remote model"),
        ({"name": "org/x", "bits": 3}, "choose 4 or 8"),
    ],
)
def test_load_model_rejects_invalid_spec(arguments, message):
    with pytest.raises(InputError, match=message):
        load_model(**arguments)
