"""A picture of text, by OCR."""

import io
import re
from functools import partial

from PIL import Image, ImageOps

from webstack_common.failures import Failure, Reason
from webstack_common.wire import Document, Snapshot
from webstack_common.words import count_words
from webstack_tier1.documents import ocr

MAX_PIXELS = 60_000_000
_READ_PIXELS = 12_000_000
_SMALL_SIDE_PIXELS = 1200  # A screenshot's letters are smaller than Tesseract likes.
_FORMATS = ["PNG", "JPEG", "TIFF", "WEBP", "GIF"]
_WORD = re.compile(r"[^\W_]{3}")
_NO_TESSERACT = Failure(
    Reason.UNSUPPORTED_CONTENT_TYPE,
    "This is a picture, which needs OCR. The operator can install Tesseract (tesseract-ocr).",
)
_NO_TEXT = Failure(
    Reason.UNSUPPORTED_CONTENT_TYPE, "OCR found no text in this picture. Look for a text version."
)
_TOO_LARGE = Failure(
    Reason.TOO_LARGE,
    f"The picture has over {MAX_PIXELS // 10**6} million pixels. Look for a smaller version.",
)
_DAMAGED = Failure(Reason.PARSE_FAILED, "The picture is damaged, and cannot be opened. Use another source.")


def convert_picture(snapshot: Snapshot) -> Document | Failure:
    if not ocr.is_installed():
        return _NO_TESSERACT
    reader = ocr.Ocr(ocr.MAX_SECONDS)
    try:
        with Image.open(io.BytesIO(snapshot.body), formats=_FORMATS) as picture:
            count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1  # A fax has pages.
            results: list[str | ocr.Unread] = []
            while len(results) < count and ocr.Unread.LIMIT not in results:
                picture.seek(len(results))
                if picture.width * picture.height > MAX_PIXELS:
                    return _TOO_LARGE
                results.append(reader.read(partial(_as_grey, picture)))
    except Image.DecompressionBombError:
        return _TOO_LARGE
    except (OSError, SyntaxError, ValueError, EOFError):
        return _DAMAGED
    texts = [text for text in results if isinstance(text, str)]
    if not any(map(_WORD.search, texts)):
        return _DAMAGED if ocr.Unread.FAILED in results else _NO_TEXT
    markdown, is_cut = "\n\n".join(texts), len(texts) < count
    return Document(
        markdown=markdown,
        kind="office",
        word_count=count_words(markdown),
        cut=is_cut,
        warnings=["Read by OCR, which makes mistakes."]
        + [f"Only {len(texts)} of {count} pages were read."] * is_cut,
    )


def _as_grey(picture: Image.Image) -> bytes:
    """Tesseract gets bare pixels: a file that it cannot open, it takes for a list of files to read."""
    upright = ImageOps.exif_transpose(picture)
    if upright.has_transparency_data:
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    grey = upright.convert("L")
    scale = (
        2 if max(grey.size) < _SMALL_SIDE_PIXELS else min((_READ_PIXELS / grey.width / grey.height) ** 0.5, 1)
    )
    grey = grey.resize((max(round(grey.width * scale), 1), max(round(grey.height * scale), 1)))
    return b"P5 %d %d 255\n" % grey.size + grey.tobytes()
