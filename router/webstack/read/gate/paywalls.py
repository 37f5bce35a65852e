"""Paywalls. A site with a meter marks its pages as paid and sends them whole, so a mark is not enough."""

from webstack.read.gate import thresholds
from webstack.read.gate.phrases import fold, phrases
from webstack.read.gate.suggestions import suggestions_start
from webstack.read.gate.view import View, is_announcement
from webstack_common.evidence import AMPLE_WORDS, Line
from webstack_common.failures import Reason


def find_paywall(page: View, markdown: str) -> Reason | None:
    paywall, lines = page.evidence.paywall, page.evidence.lines
    is_marked = paywall.declared or paywall.barrier
    if not (is_marked or paywall.cut or _may_end_early(page)):
        return None
    notice_line = _find_notice(page, is_marked)
    stops = [stop for stop in (notice_line, paywall.offer_line) if stop is not None]
    # An offer may be a badge over the teaser, so the notice tells better where the teaser ends.
    end = stops[0] if stops else None
    teaser = [line for line in lines[:end] if line.is_prose]
    teaser_words = sum(line.words for line in teaser)
    trails_off = bool(teaser) and _trails_off(teaser[-1])

    # A barrier's name alone is no sign: sites put an idle one on every page.
    signs = paywall.declared + paywall.paid_part_missing + len(stops)
    signs += trails_off and (is_marked or bool(stops))
    signs += paywall.barrier and paywall.offer_line is None and notice_line is not None
    if not (paywall.cut or trails_off) and _has_declared_length(page):
        return None
    is_surely_cut = trails_off or paywall.cut or paywall.paid_part_missing
    is_promotion = (
        notice_line is not None and not is_marked and _offers_other_content(lines[notice_line].text)
    )
    if end is not None and not is_surely_cut and _goes_on(page, end, teaser_words, is_promotion=is_promotion):
        return None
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


def _trails_off(line: Line) -> bool:
    return line.text.rstrip(" ])").endswith(("…", "..."))


def _may_end_early(page: View) -> bool:
    """On a page with no mark, only a notice after a short teaser counts, so other lines need no search."""
    lines = page.evidence.lines
    shown = sum(line.words for line in lines if line.words >= thresholds.PARAGRAPH_WORDS and line.is_prose)
    signs = 1
    for line in lines:
        if shown >= thresholds.TEASER_WORDS[2]:
            break
        if shown < thresholds.TEASER_WORDS[signs] and _is_notice(page, line, is_marked=False):
            return True
        if line.is_prose:
            shown += line.words * (line.words < thresholds.PARAGRAPH_WORDS)
            signs = 1 + _trails_off(line)
    return False


def _is_notice(page: View, line: Line, *, is_marked: bool) -> bool:
    if line.role == "quote" or line.words >= thresholds.PAYWALL_NOTICE_WORDS:
        return False
    text = page.folded(line)
    keys = ("notices", "cuts", "reminders") if is_marked else ("notices", "cuts")
    is_found = any(phrases("paywall", key).search(text) for key in keys)
    return is_found and not phrases("words", "comments").search(text)


def _find_notice(page: View, is_marked: bool) -> int | None:
    """The first notice, passing over a badge such as "Member-only story" that stands above the teaser."""
    lines = page.evidence.lines
    notices = [index for index, line in enumerate(lines) if _is_notice(page, line, is_marked=is_marked)]
    if len(notices) > 1 and lines[notices[0]].words <= thresholds.BADGE_WORDS:
        return notices[1]
    return notices[0] if notices else None


def _has_declared_length(page: View) -> bool:
    declared = page.evidence.paywall.declared_words or 0
    shown = sum(line.words for line in page.lines if line.role in ("text", "heading", "quote"))
    is_capped = page.own_substance >= AMPLE_WORDS
    words = page.document_words if is_capped else min(shown, page.document_words)
    return declared >= thresholds.LEAST_DECLARED_WORDS and words >= thresholds.WHOLE_SHARE * declared


def _offers_other_content(notice: str) -> bool:
    return bool(phrases("paywall", "promotions").search(fold(notice)))


def _goes_on(page: View, notice_line: int, teaser_words: int, *, is_promotion: bool) -> bool:
    """Whether the notice is a banner over the text, which may be all short lines, as a recipe is."""
    if is_promotion and "steps" in page.evidence.authorship:
        return True
    notice = sum(line.role != "quote" for line in page.evidence.lines[:notice_line])
    body = page.said[notice + 1 : suggestions_start(page, notice)]
    is_offer = phrases("paywall", "offers").search
    texts = [(line.words, bool(is_offer(text))) for line, text in body if line.role == "text"]
    free = [words for words, offers in texts if not offers]
    offer_words = sum(words for words, offers in texts if offers)
    # Bylines, tags and dates follow a paid page's notice too.
    is_enough = (is_promotion or len(free) >= thresholds.FREE_BODY_LINES) and (
        not page.evidence.paywall.declared or "steps" in page.evidence.authorship
    )
    return is_enough and sum(free) >= max(thresholds.FREE_BODY_WORDS, teaser_words, 2 * offer_words)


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
