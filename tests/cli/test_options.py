import pytest

from hgivr_core.cli.options import create_model_specs
from hgivr_core.models import ModelSpec

MAIN_URL = "http://127.0.0.1:1/main"
HELPER_URL = "http://127.0.0.1:1/helper"


@pytest.mark.parametrize(
    ("name", "helper_url", "expected"),
    [
        ("openai:y", None, ModelSpec("openai:y", MAIN_URL)),
        ("openai:y", HELPER_URL, ModelSpec("openai:y", HELPER_URL)),
        ("ollama:y", None, ModelSpec("ollama:y")),
        ("org/y", HELPER_URL, ModelSpec("org/y", bits=4)),
        (None, HELPER_URL, None),
    ],
)
def test_create_model_specs_shares_url_only_within_backend(name, helper_url, expected):
    specs = create_model_specs({"main": "openai:x", "verifier": name}, MAIN_URL, helper_url, 4)
    assert specs["main"] == ModelSpec("openai:x", MAIN_URL)
    assert specs.get("verifier") == expected
