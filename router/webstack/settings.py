"""Every setting. A flag outranks the environment, then a named `.env`, then the config file."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsError,
)

from webstack.models.extract import Tier, TierName
from webstack.models.search import EngineName
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.options import DEFAULT_LANGUAGE
from webstack_common.env_file import read_env_file
from webstack_common.settings import CommaList, GuardSettings, Lowered, ServiceUrl, Site

# Read by the workers, the containers or the tools, which may share the router's environment.
_OTHERS = frozenset(
    {
        "config",
        "proxy_url",
        "camofox_url",
        "camofox_key",
        "camofox_tabs",
        "max_connections",
        "tab_group",
        "persistent_sites",
    }
)


def config_path() -> Path:
    default = platformdirs.user_config_path("webstack") / "config.toml"
    return Path(os.environ.get("WEBSTACK_CONFIG") or default).expanduser()


def _pairs(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    pairs = [item.partition("=") for item in value.split(",") if item.strip()]
    if not all(separator for _, separator, _ in pairs):
        raise ValueError("expected pairs such as example.com=3")
    return {site: tier for site, _, tier in pairs}


def _matching(pattern: str, expected: str) -> AfterValidator:
    def validate(value: Any) -> Any:
        if not re.fullmatch(pattern, value.get_secret_value() if isinstance(value, SecretStr) else value):
            raise ValueError(f"expected {expected}")
        return value

    return AfterValidator(validate)


Stripped = BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value)
Key = Annotated[SecretStr, Stripped, _matching(r"[!-~]+", "ASCII with no spaces")]
ValkeyUrl = Annotated[SecretStr, Stripped, _matching(r"(valkey|redis)s?://\S+", "a valkey:// URL")]
PostgresUrl = Annotated[SecretStr, Stripped, _matching(r"postgres(ql)?://\S+", "a postgresql:// URL")]
HeaderName = Annotated[
    str, Lowered, _matching(r"(?!proxy-|host$)[a-z0-9_-]+", "a header, not Host or Proxy-*")
]
HeaderValue = Annotated[SecretStr, _matching(r"[ -~]*", "one line of ASCII")]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Folder = Annotated[Path, Stripped, AfterValidator(lambda path: path.expanduser().absolute())]


class Settings(AdapterSettings, GuardSettings):
    # The service
    host: str = "127.0.0.1"
    """The address that `serve` listens on."""
    port: int = Field(default=8787, ge=0, le=65535)
    """The port that `serve` listens on."""
    token: Key | None = None
    """The bearer token. Unset: made at first start, in the data folder."""
    url: ServiceUrl | None = None
    """A running server for the commands to call. Unset: they work in process."""
    data_dir: Folder = Field(default_factory=lambda: platformdirs.user_data_path("webstack"))
    """Holds the databases, the token and the sealing secret. Unset: the platform's user data folder."""
    secret: Annotated[Key, _matching(r".{32,}", "at least 32 characters")] | None = None
    """Seals the cache. Unset: made at first start. Routers that share a store need the same one."""
    allowed_hosts: CommaList[str] = []
    """More `Host` names for `/mcp`, beside loopback, this machine's name and tailnet names. Globs work."""
    max_calls: int = Field(default=256, ge=1)
    """Calls in flight. One more is `overloaded` at once."""

    # Reading
    tiers: CommaList[Annotated[int, Field(ge=1, le=4)]] = []
    """Such as `1` or `1,3`. Unset: every one that is available."""
    tier1_url: ServiceUrl | None = None
    """A tier 1 worker. Unset: embedded."""
    tier3_url: ServiceUrl | None = None
    """A tier 3 worker. Unset: embedded."""
    tier4_url: ServiceUrl | None = None
    """A tier 4 worker. Unset: off."""
    tier4_proxy_url: ServiceUrl | None = None
    """An HTTP proxy for reaching that worker alone, such as a Tailscale sidecar's."""
    worker_token: Key | None = None
    """The workers' own token, needed with any of their URLs."""
    chromium: str | None = None
    """Any Chromium-based browser. Unset: one on the PATH, or Playwright's."""
    browser_tabs: int = Field(default=4, ge=1, le=64)
    """Pages that tier 3 renders at once."""
    browser_idle_seconds: float = Field(default=120, gt=0)
    """The browser stops after this long without work."""
    download_seconds: float = Field(default=30, gt=0)
    """The most that one request to a site may take."""
    render_seconds: float = Field(default=15, gt=0, le=300)
    """The longest that a browser waits for content."""
    site_tiers: Annotated[dict[Site, TierName], NoDecode, BeforeValidator(_pairs)] = {}
    """Pins sites to one tier: `example.com=3,example.org=camofox`."""
    accept_language: Annotated[
        str, _matching(r"[A-Za-z*][A-Za-z0-9*,;=. -]*", "languages such as de, en;q=0.5")
    ] = DEFAULT_LANGUAGE
    """The languages that sites are asked for, as in `Accept-Language`."""
    site_headers: dict[Site, dict[HeaderName, HeaderValue]] = {}
    """Request headers for tiers 1 and 2, as JSON: `{"example.com": {"User-Agent": "mine"}}`."""
    archive: bool = False
    """Try the Wayback Machine last. This tells the archive the URL."""
    archive_url: ServiceUrl = "https://web.archive.org"
    """The Wayback Machine's address."""
    blocklists: CommaList[str] = []
    """Files or URLs of domain lists that set `quality.blocklisted`."""

    # Politeness
    site_concurrency: int = Field(default=2, ge=1)
    """Reads at a time of one registrable domain."""
    site_gap_seconds: Seconds = 1.0
    """The time between their starts."""
    site_gaps: Annotated[dict[Site, Seconds], NoDecode, BeforeValidator(_pairs)] = {}
    """Another gap for some sites, such as your own: `docs.example.com=0,example.org=5`."""
    robots_exempt_sites: CommaList[Site] = []
    """Sites whose robots.txt is not consulted."""

    # Search
    searxng_url: ServiceUrl | None = None
    """A SearXNG instance with `json` in its `search.formats`."""
    brave_api_key: Key | None = None
    """Turns on Brave, as the fallback."""
    brave_url: ServiceUrl = "https://api.search.brave.com"
    """Brave's address."""
    search_engines: CommaList[Annotated[EngineName, Lowered]] = []
    """The fallback order. Unset: `searxng` if its URL is set, else `keyless`; then `brave` with a key."""

    # Passages and answers
    semantic_model: str | None = None
    """A model's hub name or folder, to rerank passages with the `semantic` extra."""
    answer_providers: CommaList[Annotated[Literal["openai", "anthropic", "claude"], Lowered]] = []
    """The order of `answer`'s models. Unset: `openai` if its URL is set, then `anthropic` with a key."""
    openai_url: ServiceUrl | None = None
    """Any OpenAI-compatible endpoint, such as Ollama's `http://127.0.0.1:11434/v1`."""
    openai_model: str | None = None
    """The model to ask there."""
    openai_api_key: Key | None = None
    """Its key, if it needs one."""
    openai_context_tokens: int = Field(default=4096, ge=2048)
    """Its context window, which sets how much of a page it is shown to fill in JSON."""
    anthropic_api_key: Key | None = None
    """Turns on Anthropic's API."""
    anthropic_model: str = "claude-haiku-4-5"
    """The model for Anthropic's API and for the `claude` command."""
    anthropic_url: ServiceUrl = "https://api.anthropic.com"
    """Anthropic's address."""

    # State
    cache_seconds: float = Field(default=3600, ge=0, allow_inf_nan=False)
    """How long a page is served without asking its origin."""
    cache_max_mb: int = Field(default=1024, ge=1)
    """The oldest rows are evicted beyond this."""
    telemetry_days: float = Field(default=30, gt=0, allow_inf_nan=False)
    """How long telemetry rows are kept."""
    store_url: ValkeyUrl | None = None
    """Shares the cache and the learned routes between routers."""
    limiter_url: ValkeyUrl | None = None
    """Shares politeness, the Brave gap and single-flight between routers."""
    jobs_url: PostgresUrl | None = None
    """Shares crawl jobs between routers, which need the same `SECRET` and `LIMITER_URL`. Unset: SQLite."""
    jobs_days: float = Field(default=14, gt=0, le=36_500)
    """How long a job's results are kept after it ends."""
    webhook_secret: Key | None = None
    """Signs a job's webhooks. Unset: the bearer token does."""

    @property
    def engine_order(self) -> list[EngineName]:
        first = EngineName.SEARXNG if self.searxng_url else EngineName.KEYLESS
        return self.search_engines or [first, *([EngineName.BRAVE] if self.brave_api_key else [])]

    @property
    def provider_order(self) -> list[str]:
        configured = {"openai": self.openai_url, "anthropic": self.anthropic_api_key}
        return [*self.answer_providers] or [name for name, value in configured.items() if value]

    @property
    def tier_numbers(self) -> set[int]:
        return set(self.tiers or (1, 2, 3, *([4] if self.tier4_url else [])))

    @model_validator(mode="after")
    def _check_needs(self) -> Self:
        needs = [
            ("SECRET", self.secret, "WEBSTACK_JOBS_URL", self.jobs_url),
            ("LIMITER_URL", self.limiter_url, "WEBSTACK_JOBS_URL", self.jobs_url),
            (
                "WORKER_TOKEN",
                self.worker_token,
                "a worker's URL",
                self.tier1_url or self.tier3_url or self.tier4_url,
            ),
            ("TIER4_URL", self.tier4_url, "4 in WEBSTACK_TIERS", 4 in self.tiers),
            (
                "ARCHIVE",
                self.archive,
                "archive in WEBSTACK_SITE_TIERS",
                Tier.ARCHIVE in self.site_tiers.values(),
            ),
            (
                "SEARXNG_URL",
                self.searxng_url,
                "searxng in WEBSTACK_SEARCH_ENGINES",
                "searxng" in self.search_engines,
            ),
            (
                "BRAVE_API_KEY",
                self.brave_api_key,
                "brave in WEBSTACK_SEARCH_ENGINES",
                "brave" in self.search_engines,
            ),
            ("OPENAI_URL", self.openai_url, "the openai provider", "openai" in self.provider_order),
            ("OPENAI_MODEL", self.openai_model, "the openai provider", "openai" in self.provider_order),
            (
                "ANTHROPIC_API_KEY",
                self.anthropic_api_key,
                "the anthropic provider",
                "anthropic" in self.provider_order,
            ),
        ]
        for name, value, user, is_used in needs:
            if is_used and not value:
                raise ValueError(f"WEBSTACK_{name}: must be set for {user}")
        return self

    @model_validator(mode="after")
    def _check_trust(self) -> Self:
        """`ssl` passes over a missing file in silence, and every public authority would be trusted."""
        name = os.environ.get("SSL_CERT_FILE")
        try:
            if name and b"CERTIFICATE-----" not in Path(name).read_bytes():
                raise ValueError(f"SSL_CERT_FILE: {name} holds no certificate in PEM form")
        except OSError as error:
            raise ValueError(f"SSL_CERT_FILE: {name} cannot be read: {error.strerror}") from None
        return self

    @model_validator(mode="before")
    @classmethod
    def _refuse_misspellings(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A misspelt blackout would otherwise be no blackout."""
        names = (name.lower() for name in [*given, *os.environ])
        for name in {name.removeprefix("webstack_") for name in names if name.startswith("webstack_")}:
            close = difflib.get_close_matches(name, cls.model_fields, 1, 0.9)
            if close and name not in cls.model_fields and name not in _OTHERS:
                raise ValueError(f"WEBSTACK_{name.upper()}: unknown. Is it WEBSTACK_{close[0].upper()}?")
        return given

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        named_file = EnvSettingsSource(settings_cls)
        named_file.env_vars = read_env_file(cls.model_fields, _OTHERS)
        return (
            init_settings,
            env_settings,
            named_file,
            InitSettingsSource(settings_cls, cls._read_config()),
        )

    @classmethod
    def _read_config(cls) -> dict[str, Any]:
        path = config_path()
        if not path.exists() and not os.environ.get("WEBSTACK_CONFIG"):
            return {}
        try:
            written = tomllib.loads(path.read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise SettingsError(f"{path}: {error}") from None
        values = {name.lower().removeprefix("webstack_"): value for name, value in written.items()}
        if unknown := sorted(values.keys() - cls.model_fields.keys()):
            raise SettingsError(f"{path}: no setting is called {', '.join(unknown)}")
        return values
