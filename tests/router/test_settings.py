import os

import pytest

from webstack.settings import Settings
from webstack_common.settings import load_settings


@pytest.fixture(autouse=True)
def clean(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("WEBSTACK_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.toml").touch()
    monkeypatch.setenv("WEBSTACK_CONFIG", str(tmp_path / "config.toml"))


def test_a_flag_outranks_the_environment_then_dotenv_then_the_file(monkeypatch, tmp_path):
    (tmp_path / "config.toml").write_text(
        'port = 1\nmax_calls = 1\nbrowser_tabs = 1\nBLACKOUT_SITES = ["a.test"]'
    )
    (tmp_path / ".env").write_text(
        "\ufeffWEBSTACK_PORT=2\r\nWEBSTACK_MAX_CALLS=2\r\nWEBSTACK_BROWSER_TABS=2\r\nOTHER=1"
    )
    monkeypatch.setenv("WEBSTACK_ENV_FILE", ".env")
    monkeypatch.setenv("WEBSTACK_PORT", "3")
    monkeypatch.setenv("WEBSTACK_MAX_CALLS", "3")
    settings = load_settings(Settings, port=4)
    assert (settings.port, settings.max_calls, settings.browser_tabs, settings.blackout_sites) == (
        4,
        3,
        2,
        ["a.test"],
    )


@pytest.mark.parametrize(
    ("name", "written", "value"),
    [
        ("BLACKOUT_SITES", " Example.com, *.b.test ,,https://c.test/x", ["example.com", "b.test", "c.test"]),
        ("TIERS", "1, 3", [1, 3]),
        ("SEARCH_ENGINES", "Keyless", ["keyless"]),
        ("SEARXNG_URL", " HTTP://Searx.test:8080/ ", "http://searx.test:8080"),
        ("SITE_TIERS", "A.test = 3, b.test=Camofox", {"a.test": "crawl4ai", "b.test": "camofox"}),
        ("TOKEN", "", None),
    ],
)
def test_values_are_read_as_people_write_them(monkeypatch, name, written, value):
    monkeypatch.setenv(f"WEBSTACK_{name}", written)
    assert getattr(load_settings(Settings), name.lower()) == value


@pytest.mark.parametrize(
    ("name", "written", "named"),
    [
        ("ALLOW_ADDRESSES", "intranet", "ALLOW_ADDRESSES"),
        ("DNS_SERVERS", "127.0.0.1:99999", "DNS_SERVERS"),
        ("SITE_GAP_SECONDS", "-1", "SITE_GAP_SECONDS"),
        ("TIERS", "5", "TIERS"),
        ("SEARXNG_URL", "searx:8080", "SEARXNG_URL"),
        ("STORE_URL", "http://:PLANTED@a.test", "STORE_URL"),
        ("TOKEN", "PLANTED twice", "TOKEN"),
        ("SITE_HEADERS", "{", "SITE_HEADERS"),
        ("SITE_HEADERS", '{"a.test": {"Proxy-Authorization": "PLANTED"}}', "SITE_HEADERS"),
        ("SEARCH_ENGINES", "brave", "BRAVE_API_KEY"),
        ("TIER3_URL", "http://tier3.test", "WORKER_TOKEN"),
        ("BLACKOUT_SITE", "a.test", "BLACKOUT_SITES"),
    ],
)
def test_a_bad_setting_stops_the_start_and_is_named(monkeypatch, name, written, named):
    monkeypatch.setenv(f"WEBSTACK_{name}", written)
    with pytest.raises(SystemExit, match=f"(?i){named}") as stop:
        load_settings(Settings)
    assert "PLANTED" not in str(stop.value)


@pytest.mark.parametrize("name", ["missing.pem", "config.toml", "."])
def test_a_trust_file_without_certificates_stops_the_start(monkeypatch, name):
    monkeypatch.setenv("SSL_CERT_FILE", name)
    with pytest.raises(SystemExit, match="SSL_CERT_FILE"):
        load_settings(Settings)


@pytest.mark.parametrize(
    ("text", "words"), [("prot = 1", "no setting is called prot"), ("port =", "config.toml")]
)
def test_a_bad_config_file_is_named(tmp_path, text, words):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(SystemExit, match=words):
        load_settings(Settings)


@pytest.mark.parametrize(
    ("given", "order"),
    [({}, ["keyless"]), ({"searxng_url": "http://a.test", "brave_api_key": "k"}, ["searxng", "brave"])],
)
def test_the_engines_follow_what_is_configured(given, order):
    assert load_settings(Settings, **given).engine_order == order
