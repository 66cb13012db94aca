import subprocess
import sys

import pytest

from fixit.core.conversation import Prompt, Request
from fixit.core.errors import ModelError, UsageError
from fixit.models.providers import connect, resolve
from tests.support.model_server import ScriptedServer

HELLO = Request("Be brief.", [Prompt("Hello")])


@pytest.mark.parametrize(
    ("spec", "environ", "expected"),
    [
        (None, {}, None),
        ("", {"ANTHROPIC_API_KEY": " ", "OLLAMA_API_KEY": "k"}, None),
        ("none", {"OPENAI_API_KEY": "k"}, None),
        (None, {"ANTHROPIC_API_KEY": "k", "OPENAI_API_KEY": "k"}, "anthropic:claude-sonnet-5-6"),
        (None, {"ANTHROPIC_API_KEY": "", "OPENAI_API_KEY": "k"}, "openai:gpt-6.2-sol"),
        ("OpenAI", {"OPENAI_BASE_URL": ""}, "openai:gpt-6.2-sol"),
        ("ollama:coder:7b", {}, "ollama:coder:7b"),
    ],
)
def test_model_comes_from_the_spec_or_else_the_key(spec, environ, expected):
    assert resolve(spec, None, environ) == expected


@pytest.mark.parametrize(
    ("spec", "base_url", "cause"),
    [
        ("gpt-6-luna", None, "no known provider"),
        ("openai:", None, "has no name"),
        ("ollama", None, "has no name"),
        (None, "http://localhost:8000", "without a model"),
        ("openai:m", "localhost:8000", "not an HTTP address"),
        ("openai:m", "http://localhost:port", "not an HTTP address"),
        ("openai:m", "http://[", "not an HTTP address"),
    ],
)
def test_bad_spec_or_url_is_a_usage_error(spec, base_url, cause):
    with pytest.raises(UsageError, match=cause):
        resolve(spec, base_url, {})


@pytest.mark.parametrize("key", ["", "“quoted”"])
@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_missing_or_mangled_key_is_named(provider, key):
    variable = f"{provider.upper()}_API_KEY"
    with pytest.raises(ModelError, match=variable):
        connect(f"{provider}:m", None, {variable: key})


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/"])
@pytest.mark.parametrize("provider", ["anthropic", "openai", "ollama"])
def test_own_server_needs_no_key_and_no_exact_suffix(provider, suffix):
    with ScriptedServer(["Hi"]) as server:
        assert connect(f"{provider}:m", server.url + suffix, {}).complete(HELLO).text == "Hi"


def test_ollama_is_found_at_its_host_and_gets_no_other_vendors_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    with ScriptedServer(["Hi"]) as server:
        environ = {"OLLAMA_HOST": server.url.removeprefix("http://"), "OPENAI_API_KEY": "private"}
        connect("ollama:m", None, environ).complete(HELLO)
    assert "private" not in str(server.headers[0])


def test_key_is_sent_without_the_newline_it_was_pasted_with():
    with ScriptedServer(["Hi"]) as server:
        environ = {"ANTHROPIC_API_KEY": "key\n", "ANTHROPIC_BASE_URL": server.url}
        model = connect("anthropic:m", None, environ)
        model.preload()
        model.complete(HELLO)
    assert server.headers[0]["authorization"] == "Bearer key"


def test_connecting_imports_no_sdk():
    script = (
        "import sys; from fixit.models.providers import connect;"
        "connect('anthropic:m', None, {'ANTHROPIC_API_KEY': 'k'});"
        "print({'anthropic', 'openai', 'genai_prices', 'httpx2', 'tenacity'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
