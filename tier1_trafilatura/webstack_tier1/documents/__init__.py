"""PDF, office files and feeds as Markdown. Each library is imported on first need."""

from webstack_common.failures import Failure
from webstack_common.wire import ConvertOptions, Document, Snapshot


def convert_pdf(snapshot: Snapshot, options: ConvertOptions) -> Document | Failure:
    from webstack_tier1.documents import pdf

    return pdf.convert_pdf(snapshot, options)


def convert_office(snapshot: Snapshot) -> Document | Failure:
    from webstack_tier1.documents import office

    return office.convert_office(snapshot)


def convert_feed(snapshot: Snapshot) -> Document | Failure:
    from webstack_tier1.documents import feed

    return feed.convert_feed(snapshot)
