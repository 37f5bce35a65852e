"""Small pages, and the HTML reader's view of them."""

from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.html import convert_html
from webstack_tier1.html.page import ParsedPage

URL = "https://kettle.example/docs/guide"
_TOPICS = ["queue", "journal", "worker", "boiler", "filter", "timer", "spout", "handle", "switch", "gauge"]
MENU = "".join(f"<li><a href='/{topic}'>Menu {topic}</a></li>" for topic in _TOPICS)


def convert(html, *, rendered=False, content_type="text/html", **options):
    body = html.encode() if isinstance(html, str) else html
    snapshot = Snapshot(url=URL, content_type=content_type, body=body, rendered=rendered)
    return convert_html(ParsedPage.of(snapshot), ConvertOptions(**options))


def markdown(html, **options):
    return convert(html, **options).markdown


def prose(count, first=0):
    """Paragraphs that differ from each other."""
    return "".join(
        f"<p>Part {n} of the kettle is its {_TOPICS[n % 10]}, which an operator sets up once and then leaves "
        f"alone. When a job cannot finish in time, the {_TOPICS[(n + 3) % 10]} reports it, and the service "
        "hands the job to the next free worker.</p>"
        for n in range(first, first + count)
    )


def site_page(content, head="<title>Kettle guide</title>"):
    """`content` among the menus, sidebar and footer of a site that marks none of them with HTML5 tags."""
    return (
        f"<!doctype html><html><head>{head}</head><body><div class='top'><ul class='menu'>{MENU}</ul></div>"
        f"<div class='page'><div class='content'>{content}</div>"
        f"<div class='sidebar'><h3>Popular</h3><ul>{MENU}</ul></div></div>"
        "<div class='footer'><p>© 2026 Kettle Ltd. Small print.</p></div></body></html>"
    )
