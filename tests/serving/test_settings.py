import pytest

from hgivr_core import InputError
from hgivr_core.serving.settings import ServerSettings


def test_settings_are_private_only_on_loopback(monkeypatch):
    for name in ("SPACE_ID", "GRADIO_SERVER_NAME", "GRADIO_ROOT_PATH"):
        monkeypatch.delenv(name, raising=False)
    settings = ServerSettings.from_environment()
    assert (settings.host, settings.public) == ("127.0.0.1", False)
    assert ServerSettings.from_environment(host="0.0.0.0").public
    monkeypatch.setenv("SPACE_ID", "a/b")
    assert ServerSettings.from_environment(host="127.0.0.1").public


@pytest.mark.parametrize("name", ["*", "*.example", "", "two names"])
def test_settings_refuse_invalid_allowed_host(name):
    with pytest.raises(InputError, match="Invalid allowed host"):
        ServerSettings(allowed_hosts=(name,))


@pytest.mark.parametrize(
    ("name", "value"),
    [("GRADIO_SERVER_PORT", "http"), ("HGIVR_BITS", "four"), ("HGIVR_LOGIN", "teacher")],
)
def test_settings_name_invalid_environment_variable(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name):
        ServerSettings.from_environment()


def test_settings_read_comma_separated_variables(monkeypatch):
    monkeypatch.setenv("HGIVR_MODELS", " a/b, ollama:c ,")
    monkeypatch.setenv("HGIVR_ALLOW_HOSTS", "https://Lab.example:8443/,box")
    monkeypatch.setenv("HGIVR_BITS", "")
    settings = ServerSettings.from_environment()
    assert (settings.models, settings.allowed_hosts) == (
        ("a/b", "ollama:c"),
        ("lab.example", "box"),
    )
    assert settings.bits is None
