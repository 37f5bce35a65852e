"""Settings to objects. Only this module reads settings, and only it imports the embedded tiers."""

import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial

import anyio
import httpx
from pydantic import SecretStr

from webstack.core.acquire import Acquirer
from webstack.core.answer import Answerer
from webstack.core.changes import Comparer
from webstack.core.extract import Extractor
from webstack.core.health import Check
from webstack.core.job_host import JobHost
from webstack.core.jobs import JobService
from webstack.core.logins import LoginDesk
from webstack.core.map import Mapper
from webstack.core.stack import Stack
from webstack.crawl.database import PostgresDatabase, SqliteDatabase
from webstack.crawl.store import JobStore
from webstack.digest.excerpt import Reranker
from webstack.digest.semantic import OnnxReranker
from webstack.discover.visitor import Visitor
from webstack.llm.apis import Anthropic, OpenAiCompatible
from webstack.llm.claude_command import ClaudeCommand
from webstack.llm.provider import Provider
from webstack.logins.keeper import Logins
from webstack.logins.parcel import Receiver
from webstack.models.extract import Tier
from webstack.models.search import EngineName
from webstack.net.download import Downloader
from webstack.net.impersonate import Impersonator
from webstack.net.memory import MemoryBudget
from webstack.net.tls import tls_context
from webstack.net.workers import RemoteConverter, RemoteRenderer
from webstack.policy.blocklists import Blocklists
from webstack.policy.pacing import Pacer
from webstack.policy.robots import Robots
from webstack.read.adapters.contact import with_contact
from webstack.read.adapters.registry import build_adapters
from webstack.read.examiner import Examiner, status_failure
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.page_cache import PageCache
from webstack.read.plan import Planner
from webstack.read.reader import Reader
from webstack.read.step import Step
from webstack.read.steps.archive import ArchiveStep
from webstack.read.steps.download import DownloadStep, ImpersonateStep
from webstack.read.steps.render import RenderStep
from webstack.read.target import Target, parse_target
from webstack.search.brave import Brave
from webstack.search.engine import Engine
from webstack.search.keyless import Keyless
from webstack.search.searcher import Searcher
from webstack.search.searxng import Searxng
from webstack.settings import Settings
from webstack.state.cache import SealedCache
from webstack.state.folder_limiter import FolderLimiter
from webstack.state.limiter import Limiter
from webstack.state.metrics import Metrics
from webstack.state.routes import Routes
from webstack.state.seal import Seal
from webstack.state.secrets import load_secret
from webstack.state.sqlite_store import open_sqlite_store
from webstack.state.store import Store
from webstack.state.telemetry import open_telemetry
from webstack.state.vault import Vault, VaultRows
from webstack.state.vault_file import VAULT_FILE, FileRows
from webstack_common.background import background_tasks
from webstack_common.failures import Failure, Reason
from webstack_common.formats import MIB
from webstack_common.guard import Guard
from webstack_common.site_state import TakeOver
from webstack_common.sites import SiteList
from webstack_common.wire import Component, Converter, Renderer
from webstack_tier1.pool import ConverterPool

_MAX_BLOCKLIST_BYTES = 32 * MIB


@asynccontextmanager
async def open_stack(settings: Settings) -> AsyncIterator[Stack]:
    async with AsyncExitStack() as opened:
        secret = _plain(settings.secret) or load_secret(settings.data_dir / "secret")
        store, limiter = await _store(settings, opened), await _limiter(settings, opened)
        cache, routes = SealedCache(store, secret), Routes(store, secret)
        tracked = SealedCache(store, secret, "tracked")
        logins = Logins(Vault(await _vault_rows(settings, opened), secret), [cache, tracked])
        desk = LoginDesk(logins, Receiver(secret))
        telemetry = await opened.enter_async_context(
            open_telemetry(settings.data_dir / "telemetry.db", settings.telemetry_days)
        )

        guard, client = settings.guard(), await opened.enter_async_context(_service_client())
        downloader = await opened.enter_async_context(aclosing(Downloader(guard)))
        examiner = Examiner(_converter(settings, client))
        fetcher = _fetcher(settings, downloader, guard, cache, limiter, examiner)
        renderers = await _renderers(settings, guard, client, opened)
        impersonator = await opened.enter_async_context(aclosing(Impersonator(guard)))
        planner = Planner(
            adapters=build_adapters(fetcher, examiner, cache, settings),
            tiers=_tiers(settings, fetcher, impersonator, renderers),
            pins=settings.site_tiers,
        )
        blocklists = await _blocklists(settings, fetcher, opened)
        pages = PageCache(cache, settings.cache_seconds, settings.archive, settings.accept_language)
        reader = Reader(planner, fetcher, pages, routes, limiter, guard.blackouts, blocklists, logins)

        engines = [_engine(name, settings, client, limiter) for name in settings.engine_order]
        searcher, reranker = Searcher(engines, cache, limiter, guard.blackouts), _reranker(settings)
        extractor = Extractor(reader, reranker, Comparer(reader, tracked))
        answerer = Answerer(
            extractor, [_provider(name, settings, client) for name in settings.provider_order]
        )
        tiers: list[Converter | Renderer] = [examiner.converter, *renderers.values()]
        checks: list[Check] = [
            part.health for part in (searcher, *tiers, store, limiter, telemetry, blocklists, answerer, desk)
        ]
        jobs = await _jobs(settings, secret, Visitor(fetcher, reader, cache), opened)
        checks.append(jobs.health)
        yield Stack(
            searcher=searcher,
            extractor=extractor,
            acquirer=Acquirer(searcher, reader, reranker),
            mapper=Mapper(Visitor(fetcher, reader, cache)),
            answerer=answerer,
            logins=desk,
            jobs=jobs,
            checks=checks,
            cache=cache,
            routes=routes,
            telemetry=telemetry,
            metrics=Metrics(),
            max_calls=settings.max_calls,
        )


async def take_over(
    settings: Settings,
    target: Target,
    origins: Sequence[str],
    on_open: Callable[[], None],
    is_done: anyio.Event,
) -> TakeOver | Failure | None:
    """Shows a person the page, behind the egress proxy. None: the browser opened no window."""
    from webstack_common.proxy import open_proxy
    from webstack_tier3.install import find_chromium

    guard = settings.guard()
    if isinstance(refusal := await guard.resolve(target.host, target.port), Failure):
        return refusal
    if isinstance(chromium := find_chromium(settings.chromium), Component):
        return Failure(Reason.BROWSER_UNAVAILABLE, f"{chromium.detail} {chromium.fix}")
    os.environ.pop("DEBUG", None)  # Playwright reads it on import, and would then print every cookie.
    from webstack_tier3.window import show_window

    async with open_proxy(guard) as proxy:
        return await show_window(target.url, origins, chromium, proxy.url, on_open, is_done)


def _plain(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


def _service_client(proxy_url: str | None = None) -> httpx.AsyncClient:
    """Unguarded, since the operator's own services may be private. It never reads a page."""
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=4)
    return httpx.AsyncClient(verify=tls_context(), trust_env=False, proxy=proxy_url, limits=limits)


async def _store(settings: Settings, opened: AsyncExitStack) -> Store:
    max_bytes = settings.cache_max_mb * MIB
    if not settings.store_url:
        return await opened.enter_async_context(open_sqlite_store(settings.data_dir / "cache.db", max_bytes))
    from webstack.state.valkey_store import open_valkey_store

    return await opened.enter_async_context(open_valkey_store(_plain(settings.store_url), max_bytes))


async def _vault_rows(settings: Settings, opened: AsyncExitStack) -> VaultRows:
    if not settings.store_url:
        return FileRows(settings.data_dir / VAULT_FILE)
    from webstack.state.vault_valkey import open_valkey_rows

    return await opened.enter_async_context(open_valkey_rows(_plain(settings.store_url)))


async def _jobs(settings: Settings, secret: str, visitor: Visitor, opened: AsyncExitStack) -> JobService:
    url, folder = _plain(settings.jobs_url), settings.data_dir
    host = JobHost(
        PostgresDatabase(url) if url else SqliteDatabase(folder / "jobs.db"),
        JobStore(Seal(secret)),
        visitor,
        engine_place=url or folder / "jobs-engine.db",
        webhook_secret=lambda: (
            _plain(settings.webhook_secret or settings.token) or load_secret(folder / "token")
        ),
    )
    return JobService(await opened.enter_async_context(aclosing(host)), settings.jobs_days * 86_400)


async def _limiter(settings: Settings, opened: AsyncExitStack) -> Limiter:
    if not settings.limiter_url:
        return await opened.enter_async_context(aclosing(FolderLimiter(settings.data_dir / "limits")))
    from webstack.state.valkey_limiter import open_valkey_limiter

    return await opened.enter_async_context(open_valkey_limiter(_plain(settings.limiter_url)))


def _fetcher(
    settings: Settings,
    downloader: Downloader,
    guard: Guard,
    cache: SealedCache,
    limiter: Limiter,
    examiner: Examiner,
) -> Fetcher:
    return Fetcher(
        sender=downloader,
        guard=guard,
        robots=Robots(cache, limiter),
        pacer=Pacer(limiter, settings.site_concurrency, settings.site_gap_seconds, settings.site_gaps),
        examiner=examiner,
        memory=MemoryBudget(),
        accept_language=settings.accept_language,
        robots_exempt=SiteList(settings.robots_exempt_sites),
        site_headers=with_contact(
            {
                site: {name: _plain(value) for name, value in headers.items()}
                for site, headers in settings.site_headers.items()
            },
            settings,
        ),
        hop_seconds=settings.download_seconds,
    )


def _converter(settings: Settings, client: httpx.AsyncClient) -> Converter:
    if settings.tier1_url:
        return RemoteConverter(client, "tier1", settings.tier1_url, _plain(settings.worker_token))
    return ConverterPool()


async def _renderers(
    settings: Settings, guard: Guard, client: httpx.AsyncClient, opened: AsyncExitStack
) -> dict[Tier, Renderer]:
    renderers: dict[Tier, Renderer] = {}
    token = _plain(settings.worker_token)
    if 3 in settings.tier_numbers and settings.tier3_url:
        renderers[Tier.CRAWL4AI] = RemoteRenderer(client, "tier3", settings.tier3_url, token)
    elif 3 in settings.tier_numbers:
        from webstack_common.proxy import open_proxy
        from webstack_tier3 import open_browser

        proxy = await opened.enter_async_context(open_proxy(guard))
        browser = open_browser(
            proxy_url=proxy.url,
            chromium=settings.chromium,
            max_tabs=settings.browser_tabs,
            idle_seconds=settings.browser_idle_seconds,
        )
        renderers[Tier.CRAWL4AI] = await opened.enter_async_context(browser)
    if 4 in settings.tier_numbers and settings.tier4_url:
        client = await opened.enter_async_context(_service_client(settings.tier4_proxy_url))
        renderers[Tier.CAMOFOX] = RemoteRenderer(client, "tier4", settings.tier4_url, token)
    return renderers


def _tiers(
    settings: Settings, fetcher: Fetcher, impersonator: Impersonator, renderers: dict[Tier, Renderer]
) -> list[Step]:
    examiner, steps = fetcher.examiner, list[Step]()
    if 1 in settings.tier_numbers:
        steps.append(DownloadStep(fetcher, examiner))
    if 2 in settings.tier_numbers:
        steps.append(ImpersonateStep(fetcher, examiner, impersonator))
    mobile = [(Tier.MOBILE, renderers[Tier.CRAWL4AI])] if Tier.CRAWL4AI in renderers else []
    for name, renderer in [*renderers.items(), *mobile]:
        steps.append(RenderStep(fetcher, examiner, renderer, settings.render_seconds, name))
    if settings.archive:
        steps.append(ArchiveStep(fetcher, examiner, settings.archive_url))
    return steps


async def _blocklists(settings: Settings, fetcher: Fetcher, opened: AsyncExitStack) -> Blocklists:
    blocklists = Blocklists(
        settings.blocklists, partial(_download_list, fetcher), settings.data_dir / "blocklists"
    )
    await blocklists.load()
    (await opened.enter_async_context(background_tasks())).start_soon(blocklists.run)
    return blocklists


async def _download_list(fetcher: Fetcher, url: str) -> bytes | Failure:
    target = parse_target(url)
    options = FetchOptions(max_bytes=_MAX_BLOCKLIST_BYTES, api=True)
    with fetcher.session() as session:
        file = target if isinstance(target, Failure) else await fetcher.fetch(target, session, options)
    if isinstance(file, Failure):
        return file
    return Failure(Reason.TOO_LARGE) if file.cut else status_failure(file) or file.body


def _engine(name: EngineName, settings: Settings, client: httpx.AsyncClient, limiter: Limiter) -> Engine:
    match name:
        case EngineName.SEARXNG:
            return Searxng(client, settings.searxng_url or "")
        case EngineName.BRAVE:
            return Brave(client, settings.brave_url, _plain(settings.brave_api_key), limiter)
        case EngineName.KEYLESS:
            return Keyless()


def _provider(name: str, settings: Settings, client: httpx.AsyncClient) -> Provider:
    if name == "openai":
        url, model = settings.openai_url or "", settings.openai_model or ""
        return OpenAiCompatible(client, url, model, _plain(settings.openai_api_key))
    if name == "anthropic":
        return Anthropic(
            client, settings.anthropic_url, settings.anthropic_model, _plain(settings.anthropic_api_key)
        )
    return ClaudeCommand(model=settings.anthropic_model)


def _reranker(settings: Settings) -> Reranker | None:
    try:
        return OnnxReranker(settings.semantic_model) if settings.semantic_model else None
    except ValueError as error:
        raise SystemExit(f"Bad setting. WEBSTACK_SEMANTIC_MODEL: {error}") from None
