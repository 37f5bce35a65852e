"""Screenshots and PDFs by URL, as Firecrawl's clients expect them. The URL is the only key to each."""

import base64
import secrets

from fastapi import APIRouter, Request, Response

from webstack.faces.http.dialect import Dialect, own_url, stack_of
from webstack.faces.http.native import REST
from webstack.models.browsing import split_data_url
from webstack.read.target import Target, parse_target
from webstack_common.failures import Failure, Reason

KEEP_SECONDS = 3600
_KIND = "capture.1"
_TYPES = {"png": "image/png", "jpeg": "image/jpeg", "pdf": "application/pdf"}
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
_GONE = Failure(Reason.NOT_FOUND, "There is no such file. A screenshot is kept for an hour.")

router = APIRouter(prefix="/captures", include_in_schema=False)


async def publish(http: Request, data_url: str, page_url: str) -> str:
    content_type, encoded = split_data_url(data_url)
    cache, name = stack_of(http).cache, f"{secrets.token_urlsafe(32)}.{content_type.partition('/')[2]}"
    site = target.site if isinstance(target := parse_target(page_url), Target) else ""
    await cache.put(_KIND, name, base64.b64decode(encoded), site=site, fresh_seconds=KEEP_SECONDS)
    url = own_url(http).replace(path=f"{router.prefix}/{name}", query="")
    # On a full disk the picture itself is of more use than a link that leads nowhere.
    return str(url) if await cache.get(_KIND, name) else data_url


@router.get("/{name}")
async def capture(name: str, http: Request) -> Response:
    if not (entry := await stack_of(http).cache.get(_KIND, name)):
        return REST.refuse(_GONE, http.scope["caller"])
    return Response(entry.payload, headers=_HEADERS, media_type=_TYPES[name.rpartition(".")[2]])


CAPTURES = Dialect("firecrawl", router, REST.refuse, open_paths=("/captures/",))
