"""Small pages for the gate's tests, and its verdict on one."""

import pytest

from tests.support.pages import PARAGRAPHS
from webstack.read.gate import judge
from webstack_common.failures import Failure
from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.convert import convert

APP = '<script src="/static/main.3f9a.js"></script>'
ANALYTICS = '<script async src="https://www.googletagmanager.com/gtag/js?id=G-1"></script>'
NOINDEX = '<meta name="robots" content="noindex">'
NOT_FREE = '<script type="application/ld+json">{"@type":"NewsArticle","isAccessibleForFree":false}</script>'
STORY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
LINKS = "".join(f'<li><a href="/{number}">Garden tools {number}</a></li>' for number in range(120))
SMALL_PRINT = (
    "<p>Alder Supply is a registered trader in England and Wales. Prices include tax and may change without "
    "notice. Offers hold while stocks last, and delivery to the islands takes "
    "longer than to the mainland.</p>"
)
PASSWORD = '<form><input name="u"><input type="password" name="p"><button>{}</button></form>'
CAPTCHA = (
    '<div class="h-captcha" data-sitekey="k"></div><script src="https://js.hcaptcha.com/1/api.js"></script>'
)
BANNER = (
    "<p>We and our 214 partners use cookies to store and read information on your device, to personalise "
    "advertising and to measure it. You can withdraw your consent at any time in the privacy settings.</p>"
    "<button>Accept all</button><button>Manage choices</button>"
)


def page(title, body, head=""):
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def titled(title, body, head=""):
    return page(title, f"<h1>{title}</h1>{body}", head)


def in_site(title, body, head=APP):
    return page(
        title, f"<nav><ul>{LINKS}</ul></nav><main>{body}</main><footer>{SMALL_PRINT * 3}</footer>", head
    )


def verdict(html, **snapshot):
    snapshot = Snapshot(
        url="https://example.com/a", content_type="text/html; charset=utf-8", body=html.encode(), **snapshot
    )
    document = convert(snapshot, ConvertOptions())
    result = document if isinstance(document, Failure) else judge(snapshot, document)
    return result.reason if isinstance(result, Failure) else result


def cases(pages):
    return pytest.mark.parametrize("html", pages.values(), ids=pages)
