"""OLX's lists and adverts. Tier 1 reads their JSON, on any tier's page; this step lets its rot be seen."""

import re

from webstack.read.adapters.call import Call
from webstack.read.adapters.compose import detail, item_list
from webstack.read.adapters.errors import SHAPE_CHANGED, Fact, Failed
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.target import Target
from webstack_common.failures import Reason
from webstack_common.wire import Document

_SECTION = re.compile(r"/(?:imoveis|autos-e-pecas)(?:/|$)")
_HUB = re.compile(r"/(?:imoveis|autos-e-pecas)(?:/estado-[a-z]{2})?/?")
_ADVERT = re.compile(r"-\d{6,}/?$")


def match(target: Target, settings: AdapterSettings) -> re.Match[str] | None:
    return (
        _SECTION.search(target.path) or _ADVERT.search(target.path) if target.site == "olx.com.br" else None
    )


async def read(call: Call, _: re.Match[str]) -> Document:
    page = await call.page()
    # A wall holds no adverts either. The step tells that from rot.
    document = await call.select(page, "html")
    data = document.structured or {}
    adverts = data["items"] if data.get("source") == "olx" else None
    is_hub = _HUB.fullmatch(call.target.path) and not call.target.query
    if is_hub and not adverts and (b"__NEXT_DATA__" in page.body or b"__next_f" in page.body):
        raise Failed(Fact(Reason.CATEGORY_LANDING))
    if adverts is None:
        raise Failed(SHAPE_CHANGED)
    if _ADVERT.search(call.target.path):
        return detail("olx", adverts[0])
    return item_list("olx", document.title or "OLX", adverts)
