"""All that may reach the network. Importing it takes as long as the rest of a command."""

from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

import httpx
from anyio.abc import TaskGroup

from webstack.core.acquire import Acquirer
from webstack.core.answer import Answerer
from webstack.core.extract import Extractor
from webstack.core.fill import Filler
from webstack.core.job_host import JobHost
from webstack.core.jobs import JobService
from webstack.core.logins import LoginDesk
from webstack.core.map import Mapper
from webstack.core.services import OnNeed, Services
from webstack.core.within import SiteSearcher
from webstack.crawl.database import PostgresDatabase, SqliteDatabase
from webstack.crawl.store import JobStore
from webstack.digest.semantic import OnnxReranker, Reranker
from webstack.discover.visitor import Visitor
from webstack.llm.apis import Anthropic, OpenAiCompatible
from webstack.llm.claude_command import ClaudeCommand
from webstack.llm.provider import Provider
from webstack.logins.parcel import Receiver
from webstack.models.extract import Tier
from webstack.models.search import EngineName
from webstack.net.download import Downloader
from webstack.net.impersonate import Impersonator
from webstack.net.memory import MemoryBudget
from webstack.net.tls import tls_context
from webstack.net.workers import RemoteConverter, RemoteRenderer
from webstack.policy.pacing import Pacer
from webstack.policy.robots import Robots
from webstack.read.adapters.contact import with_contact
from webstack.read.adapters.registry import build_adapters
from webstack.read.examiner import Examiner, status_failure
from webstack.read.fetcher import Fetcher, FetchOptions
from webstack.read.live import LiveReader
from webstack.read.pdf_parts import PdfParts
from webstack.read.plan import Planner
from webstack.read.step import Step
from webstack.read.steps.archive import ArchiveStep
from webstack.read.steps.download import DownloadStep, ImpersonateStep
from webstack.read.steps.render import RenderStep
from webstack.read.target import parse_target
from webstack.search.brave import Brave
from webstack.search.engine import Engine
from webstack.search.keyless import Keyless
from webstack.search.searcher import Searcher
from webstack.search.searxng import Searxng
from webstack.settings import Settings
from webstack.state.cache import SealedCache
from webstack.state.limiter import Limiter
from webstack.state.metrics import Metrics
from webstack.state.seal import Seal
from webstack.state.secrets import load_secret
from webstack.wiring.browser import EmbeddedBrowser
from webstack.wiring.stored import Stored, plain
from webstack_common.failures import Failure, Reason
from webstack_common.formats import MIB
from webstack_common.guard import Guard
from webstack_common.sites import SiteList
from webstack_common.wire import Converter, Renderer
from webstack_tier1.pool import ConverterPool

if TYPE_CHECKING:
    from webstack.sitesearch.finder import SiteFinder

_MAX_BLOCKLIST_BYTES = 32 * MIB


class _HasAclose(Protocol):
    async def aclose(self) -> None: ...


_Resource = TypeVar("_Resource", bound=_HasAclose)


def build_services(
    settings: Settings,
    stored: Stored,
    guard: Guard,
    extractor: Extractor,
    opened: AsyncExitStack,
    tasks: TaskGroup,
) -> Services:
    """`opened` closes what is built here, and `tasks` run until then."""
    cache, limiter, reader, reranker = stored.cache, stored.limiter, extractor.reader, extractor.reranker
    client = _closing(_service_client(), opened)
    examiner = Examiner(_converter(settings, client))
    fetcher = _fetcher(settings, _closing(Downloader(guard), opened), guard, cache, limiter, examiner)
    renderers = _renderers(settings, guard, client, opened, tasks)
    planner = Planner(
        adapters=build_adapters(fetcher, examiner, cache, settings),
        tiers=_tiers(settings, fetcher, _closing(Impersonator(guard), opened), renderers),
    )
    parts = PdfParts(stored.pages, fetcher, limiter)
    engines = [_engine(name, settings, client, limiter) for name in settings.engine_order]
    searcher = Searcher(engines, cache, limiter, guard.blackouts)
    answerer = Answerer(extractor, [_provider(name, settings, client) for name in settings.provider_order])
    jobs = _jobs(settings, stored.secret, Visitor(fetcher, reader, cache), opened)
    desk = LoginDesk(stored.logins, Receiver(stored.secret), jobs)
    site_searcher = SiteSearcher(OnNeed(partial(_site_finder, jobs.host, reranker)))
    tiers: list[Converter | Renderer] = [examiner.converter, *renderers.values()]
    kept = (stored.store, limiter, stored.telemetry, reader.blocklists)
    return Services(
        live_reader=LiveReader(planner, fetcher, stored.pages, parts, stored.routes, limiter, stored.logins),
        searcher=searcher,
        site_searcher=site_searcher,
        acquirer=Acquirer(searcher, site_searcher, reader, reranker),
        mapper=Mapper(Visitor(fetcher, reader, cache), site_searcher.finder),
        answerer=answerer,
        filler=Filler(answerer.providers),
        logins=desk,
        jobs=jobs,
        metrics=Metrics(),
        checks=[part.health for part in (searcher, *tiers, *kept, answerer, desk, jobs)],
        download_list=partial(_download_list, fetcher),
    )


def _closing(resource: _Resource, opened: AsyncExitStack) -> _Resource:
    opened.push_async_callback(resource.aclose)
    return resource


def _service_client(proxy_url: str | None = None) -> httpx.AsyncClient:
    """Unguarded, since the operator's own services may be private. It never reads a page."""
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=4)
    return httpx.AsyncClient(verify=tls_context(), trust_env=False, proxy=proxy_url, limits=limits)


def _jobs(settings: Settings, secret: str, visitor: Visitor, opened: AsyncExitStack) -> JobService:
    url, folder = plain(settings.jobs_url), settings.data_dir
    host = JobHost(
        PostgresDatabase(url) if url else SqliteDatabase(folder / "jobs.db"),
        JobStore(Seal(secret)),
        visitor,
        engine_place=url or folder / "jobs-engine.db",
        webhook_secret=lambda: (
            plain(settings.webhook_secret or settings.token) or load_secret(folder / "token")
        ),
    )
    return JobService(_closing(host, opened), settings.jobs_days * 86_400)


def _site_finder(jobs: JobHost, reranker: Reranker | None) -> "SiteFinder":
    from webstack.sitesearch.crawls import Crawls
    from webstack.sitesearch.finder import SiteFinder

    is_multilingual = isinstance(reranker, OnnxReranker) and reranker.is_multilingual
    return SiteFinder(
        jobs.visitor, Crawls(jobs.database, jobs.store, jobs.visitor.cache), reranker, is_multilingual
    )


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
                site: {name: plain(value) for name, value in headers.items()}
                for site, headers in settings.site_headers.items()
            },
            settings,
        ),
        hop_seconds=settings.download_seconds,
    )


def _converter(settings: Settings, client: httpx.AsyncClient) -> Converter:
    if settings.tier1_url:
        return RemoteConverter(client, "tier1", settings.tier1_url, plain(settings.worker_token))
    return ConverterPool()


def _renderers(
    settings: Settings, guard: Guard, client: httpx.AsyncClient, opened: AsyncExitStack, tasks: TaskGroup
) -> dict[Tier, Renderer]:
    renderers: dict[Tier, Renderer] = {}
    token = plain(settings.worker_token)
    if 3 in settings.tier_numbers and settings.tier3_url:
        renderers[Tier.CRAWL4AI] = RemoteRenderer(client, "tier3", settings.tier3_url, token)
    elif 3 in settings.tier_numbers:
        renderers[Tier.CRAWL4AI] = EmbeddedBrowser(settings, guard, tasks)
    if 4 in settings.tier_numbers and settings.tier4_url:
        client = _closing(_service_client(settings.tier4_proxy_url), opened)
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
            return Brave(client, settings.brave_url, plain(settings.brave_api_key), limiter)
        case EngineName.KEYLESS:
            return Keyless()


def _provider(name: str, settings: Settings, client: httpx.AsyncClient) -> Provider:
    if name == "openai":
        url, model = settings.openai_url or "", settings.openai_model or ""
        return OpenAiCompatible(
            client, url, model, plain(settings.openai_api_key), settings.openai_context_tokens
        )
    if name == "anthropic":
        return Anthropic(
            client, settings.anthropic_url, settings.anthropic_model, plain(settings.anthropic_api_key)
        )
    return ClaudeCommand(model=settings.anthropic_model)
