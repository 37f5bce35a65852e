"""Files that are not web pages, as Markdown. Each library is imported on first need."""

from webstack_common.failures import Failure, Reason
from webstack_common.formats import Format
from webstack_common.wire import ConvertOptions, Document, Snapshot


def convert_file(kind: Format, snapshot: Snapshot, options: ConvertOptions) -> Document | Failure:
    match kind:
        case Format.PDF:
            from webstack_tier1.documents.pdf import convert_pdf

            return convert_pdf(snapshot, options)
        case Format.OFFICE:
            from webstack_tier1.documents.office import convert_office

            return convert_office(snapshot)
        case Format.FEED:
            from webstack_tier1.documents.feed import convert_feed

            return convert_feed(snapshot)
        case Format.NOTEBOOK:
            from webstack_tier1.documents.notebook import convert_notebook

            return convert_notebook(snapshot)
        case Format.MAIL:
            from webstack_tier1.documents.mail import convert_mail

            return convert_mail(snapshot)
        case Format.PICTURE:
            from webstack_tier1.documents.picture import convert_picture

            return convert_picture(snapshot)
    return Failure(Reason.UNSUPPORTED_CONTENT_TYPE)
