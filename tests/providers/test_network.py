"""Proxies and certificate authorities, from the usual variables."""

import ssl
import time

import pytest
import trustme
from aiohttp import web
from provider_calls import ask

from promptward.core.errors import SampleError


@pytest.fixture
def proxy(servers, monkeypatch):
    """A plain proxy gets the whole request, so a scripted endpoint can play one."""
    server = servers()
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
    return server


def test_a_remote_endpoint_is_reached_through_the_proxy(proxy):
    assert ask(proxy, base_url="http://model.invalid/v1").text == "ok"
    assert proxy.requests[0].headers["host"] == "model.invalid"


def test_a_loopback_endpoint_is_reached_directly(proxy, model):
    ask(model)
    assert (len(model.requests), proxy.requests) == (1, [])


def test_a_dead_proxy_is_named(proxy):
    proxy.stop()
    with pytest.raises(SampleError, match="HTTP_PROXY is set"):
        ask(proxy, base_url="http://model.invalid/v1")


@pytest.fixture
def private(servers, tmp_path, monkeypatch):
    """An endpoint whose certificate comes from the authority in ca.pem."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return servers(ssl=context)


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_a_private_authority_is_trusted_once_named(private, tmp_path, monkeypatch, variable):
    with pytest.raises(SampleError, match=r"certificate.*SSL_CERT_FILE"):
        ask(private)
    monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
    assert ask(private).text == "ok"


def test_a_slow_handshake_is_waited_for(private, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    private._loop.call_soon_threadsafe(time.sleep, 4)
    assert ask(private).text == "ok"


@pytest.mark.parametrize("content", [None, "", "-----BEGIN CERTIFICATE-----\nnot one"])
def test_an_unusable_ca_file_is_named(private, tmp_path, monkeypatch, content):
    if content is not None:
        (tmp_path / "bad.pem").write_text(content)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "bad.pem"))
    with pytest.raises(SampleError, match=r"bad\.pem"):
        ask(private)


def test_a_redirect_does_not_carry_the_key_elsewhere(model, servers):
    elsewhere = servers()
    model.reply = web.Response(status=307, headers={"location": elsewhere.url})
    with pytest.raises(SampleError, match="HTTP 307"):
        ask(model)
    assert elsewhere.requests == []


def test_a_mangled_key_is_named_but_not_shown(model, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "sk-1\nsk-2")
    with pytest.raises(SampleError, match="LLM_API_KEY") as caught:
        ask(model)
    assert "sk-" not in str(caught.value)
