"""Paywalls. A site with a meter marks its pages as paid and sends them whole, so a mark is not enough."""

from webstack.read.gate import thresholds
from webstack.read.gate.phrases import fold, phrases, unquoted
from webstack.read.gate.view import View, is_announcement
from webstack_common.failures import Reason


def find_paywall(page: View, markdown: str) -> Reason | None:
    paywall, lines = page.evidence.paywall, page.evidence.lines
    is_marked = paywall.declared or paywall.barrier
    notice_line = _find_notice(page, is_marked)
    stops = [stop for stop in (notice_line, paywall.offer_line) if stop is not None]
    # An offer may be a badge over the teaser, so the notice tells better where the teaser ends.
    end = stops[0] if stops else None
    teaser = [line for line in lines[:end] if line.is_prose]
    teaser_words = sum(line.words for line in teaser)
    trails_off = bool(teaser) and teaser[-1].text.rstrip(" ])").endswith(("…", "..."))

    # A barrier's name alone is no sign: sites put an idle one on every page.
    signs = paywall.declared + paywall.paid_part_missing + len(stops)
    signs += trails_off and (is_marked or bool(stops))
    signs += paywall.barrier and paywall.offer_line is None and notice_line is not None
    is_cut = (
        paywall.cut
        or (paywall.declared and page.document_words < (paywall.declared_words or 0) * thresholds.CUT_SHARE)
        or (is_marked and phrases("paywall", "cuts").search(fold(markdown[-thresholds.ENDING_CHARS :])))
        or (
            _words_shown(page, end, teaser_words) < thresholds.TEASER_WORDS[min(signs, 3)]
            and (is_marked or not _is_manual(page))
        )
    )
    if not is_cut:
        return None
    is_barrier_page = any(is_announcement("paywall", title) for title in page.titles)
    has_teaser = (
        min(teaser_words, page.document_words) >= thresholds.LEAST_TEASER_WORDS and not is_barrier_page
    )
    return Reason.PAYWALL_SOFT_WITH_PARTIAL if has_teaser else Reason.PAYWALL_HARD


def _find_notice(page: View, is_marked: bool) -> int | None:
    """The first notice, passing over a badge such as "Member-only story" that stands above the teaser."""
    lines = page.evidence.lines
    patterns = [phrases("paywall", key) for key in ["notices", "cuts", *(["reminders"] if is_marked else [])]]
    texts = (
        (index, fold(unquoted(line.text)))
        for index, line in enumerate(lines)
        if line.role != "quote" and line.words < thresholds.PAYWALL_NOTICE_WORDS
    )
    notices = [index for index, text in texts if any(pattern.search(text) for pattern in patterns)]
    if len(notices) > 1 and lines[notices[0]].words <= thresholds.BADGE_WORDS:
        return notices[1]
    return notices[0] if notices else None


def _words_shown(page: View, end: int | None, teaser_words: int) -> float:
    """Paragraphs after the notice count too, since it may stand above a whole article."""
    if end is None:
        return page.document_words
    following = page.evidence.lines[end:]
    paragraphs = sum(
        line.words for line in following if line.is_prose and line.words >= thresholds.PARAGRAPH_WORDS
    )
    if not teaser_words:
        return min(page.substance, page.document_words) / 2 + paragraphs
    return teaser_words + paragraphs


def _is_manual(page: View) -> bool:
    return page.explains or "code" in page.evidence.authorship
