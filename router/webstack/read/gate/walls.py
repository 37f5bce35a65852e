"""Walls and error pages. Their signs add up, and must outweigh the text that the page has of its own."""

import re
from functools import partial

from webstack.read.gate import thresholds
from webstack.read.gate.consent import is_all_consent
from webstack.read.gate.limits import asks_to_slow_down
from webstack.read.gate.parking import has_domain_title, parking_signs
from webstack.read.gate.phrases import find_notice, fold, phrases
from webstack.read.gate.statuses import stated_wall
from webstack.read.gate.suggestions import suggestions_start
from webstack.read.gate.view import View, is_announcement, is_label
from webstack_common.evidence import PROSE_WORDS
from webstack_common.failures import BOT_WALLS, Reason

_STATUSES = {401: {Reason.LOGIN_REQUIRED}, 403: BOT_WALLS, 429: BOT_WALLS, 503: BOT_WALLS}
# A tie goes to the earlier.
_WALLS = (
    Reason.BLOCKED_CAPTCHA,
    Reason.RATE_LIMITED,
    Reason.BLOCKED_BOT,
    Reason.LOGIN_REQUIRED,
    Reason.PARKED_DOMAIN,
    Reason.SOFT_404,
    Reason.COOKIE_WALL,
)
_SUGGESTING = (Reason.SOFT_404, Reason.PARKED_DOMAIN)
# In any language, a firewall gives the visitor's address and an id to quote to the site's owner.
_ADDRESS = re.compile(r"(?<![\d./])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
_REQUEST_ID = re.compile(r"(?:ID|[Ii]d\b|[Rr][eé]f\w{0,8})\W{1,4}(?=[\w.-]{0,12}\d)[\w.-]{12}")
_ORIGIN_ERROR = re.compile(r"\b5[0-3]\d:")


def find_wall(page: View) -> Reason | None:
    # Text that the reader left out, as hidden or as boilerplate, is not what the caller would get.
    words = min(page.substance, page.document_words)
    if Reason.BLOCKED_CLOUDFLARE in page.evidence.markers and words < thresholds.CLOUDFLARE_WORDS:
        # It sends the same markup when the site behind it is down, and when it limits the rate.
        if _ORIGIN_ERROR.search(page.evidence.title):
            return Reason.SOFT_404
        is_limit = asks_to_slow_down("\n".join([page.evidence.title, *page.headings]))
        return Reason.RATE_LIMITED if is_limit else Reason.BLOCKED_CLOUDFLARE
    stated = stated_wall(page)
    strengths = {wall: _strength(wall, page, stated) for wall in _WALLS}
    wall = max(_WALLS, key=strengths.__getitem__)
    marks = page.evidence.authorship
    if strengths[wall] and wall in _SUGGESTING and (own := _words_before_suggestions(wall, page)) is not None:
        words, marks = min(words, own), marks - {"sections", "date", "steps"}
        strengths[wall] += thresholds.SUGGESTIONS_SIGN
    if 0 < strengths[wall] < thresholds.VENDOR_SIGN and shows_samples(page):
        marks |= {"samples"}
    if stated and not any(line.role == "text" for line in page.lines):
        marks -= {"code"}  # It is the response, and no example.
    against = sum(thresholds.AUTHORSHIP_COUNTERSIGNS[mark] for mark in marks)
    against += thresholds.EXPLAINING_COUNTERSIGN * page.explains
    strength = min(strengths[wall] - against, max(thresholds.OUTWEIGHED_WORDS))
    found = wall if words <= thresholds.OUTWEIGHED_WORDS.get(strength, -1) else None
    # Challenges speak of cookies too.
    if found not in BOT_WALLS and is_all_consent(page):
        is_login = found is not None and page.has_login_form
        return Reason.LOGIN_REQUIRED if is_login else Reason.COOKIE_WALL
    return found and _exact_name(found, page, stated)


def _exact_name(wall: Reason, page: View, stated: Reason | None) -> Reason:
    """Walls share signs, such as an address, an id and the word "denied", but each needs its own action."""
    evidence = page.evidence
    if wall in evidence.markers:
        return wall
    if wall in (Reason.BLOCKED_BOT, Reason.COOKIE_WALL) and page.has_login_form:
        return Reason.LOGIN_REQUIRED
    if wall is Reason.BLOCKED_BOT and evidence.fields == 1 and _says(Reason.BLOCKED_CAPTCHA, page):
        return Reason.BLOCKED_CAPTCHA
    is_vague = wall in (Reason.BLOCKED_BOT, Reason.SOFT_404)
    if wall is Reason.RATE_LIMITED or (
        is_vague and (stated is Reason.RATE_LIMITED or _says(Reason.RATE_LIMITED, page))
    ):
        return Reason.BLOCKED_CAPTCHA if evidence.captcha else Reason.RATE_LIMITED
    return wall


def find_removal(page: View) -> Reason | None:
    """For a long page, which is a wall only if all that follows its first lines is suggestions."""
    wall = find_wall(page) if _may_be_gone(page) else None
    return wall if wall in _SUGGESTING else None


def is_plainly_a_text(page: View) -> bool:
    """Whether a page has more prose than any wall without a mark or a headline, and has neither."""
    evidence = page.evidence
    prose = sum(line.words for line in evidence.lines if line.is_prose)
    if min(prose, page.document_words) <= thresholds.PLAIN_TEXT_WORDS or page.status >= 400:
        return False
    if evidence.markers or evidence.captcha or page.has_login_form or _may_be_gone(page):
        return False
    headlines = {*page.titles, *page.headings}
    return not is_all_consent(page) and not any(
        phrases(wall, "titles").match(text) or is_label(wall, text) or is_announcement(wall, text)
        for wall in _WALLS
        for text in headlines
    )


def _may_be_gone(page: View) -> bool:
    return has_domain_title(page) or any(
        text.count(" ") < thresholds.PAIR_LINE_WORDS and find_notice(Reason.SOFT_404, text)
        for text in page.opening[: thresholds.FIRST_LINES]
    )


def _says(wall: Reason, page: View) -> bool:
    return any(_is_notice(wall, text) for text in page.titles + page.opening)


def _words_before_suggestions(wall: Reason, page: View) -> float | None:
    """Similar items and adverts fill many a page that has nothing of its own."""
    if wall is Reason.PARKED_DOMAIN and has_domain_title(page):
        notice: int | None = -1
    else:
        first = enumerate(page.said)
        notice = next(
            (
                index
                for index, (line, text) in first
                if line.role in ("heading", "text")
                and text in page.opening
                and (
                    is_announcement(wall, text)
                    or (text in page.headings and is_label(wall, text))
                    or ((line.is_prose or line.text.endswith(".")) and _is_notice(wall, text))
                )
            ),
            None,
        )
    start = None if notice is None else suggestions_start(page, notice)
    return None if start is None else sum(line.substance for line, _ in page.said[:start])


def _strength(wall: Reason, page: View, stated: Reason | None) -> int:
    is_marked = wall in page.evidence.markers
    strength = _structure(wall, page) + thresholds.VENDOR_SIGN * is_marked
    strength += thresholds.STATUS_LINE_SIGN * (wall is stated)
    is_long = min(page.substance, page.document_words) > thresholds.HEADLESS_WALL_WORDS
    needs_headline = is_long and not strength and page.status < 400 and wall not in _SUGGESTING
    strength += _wording(wall, page, needs_headline=needs_headline)
    if wall is Reason.LOGIN_REQUIRED and strength and not is_marked and _login_is_for_taking_part(page):
        return 0
    if strength:
        strength += page.evidence.noindex + thresholds.STATUS_SIGN * (wall in _STATUSES.get(page.status, ()))
        strength += thresholds.DOMAIN_TITLE_SIGN * (wall is Reason.PARKED_DOMAIN and has_domain_title(page))
    return strength


def shows_samples(page: View) -> bool:
    """A style guide sets many walls' words, or good news, under a title of its own."""
    if page.title_line is None or any(
        is_label(wall, text) or is_announcement(wall, text) for wall in _WALLS for text in page.titles
    ):
        return False
    texts = [text for line, text in page.said if line.role != "link"]
    if phrases("words", "samples").search(page.said[page.title_line][1]) or any(
        map(phrases("words", "success").search, texts)
    ):
        return True
    walls = sum(any(_is_notice(wall, text) or is_label(wall, text) for text in texts) for wall in _WALLS)
    return walls >= thresholds.SAMPLE_WALLS


def _login_is_for_taking_part(page: View) -> bool:
    """As under a thread that ends "Log in to reply"."""
    wall, words = Reason.LOGIN_REQUIRED, 0
    if any(is_label(wall, text) or is_announcement(wall, text) for text in page.titles):
        return False
    for line, text in page.said:
        if phrases(wall, "subjects").search(text) and phrases("words", "taking_part").search(text):
            return words >= PROSE_WORDS
        if line.role == "text":
            if _is_notice(wall, text):
                return False
            words += line.words
    return False


def _wording(wall: Reason, page: View, *, needs_headline: bool) -> int:
    if any(map(phrases(wall, "titles").match, [fold(page.evidence.title), *page.titles, *page.headings])):
        return thresholds.VENDOR_SIGN
    in_title, in_heading = (
        any(is_announcement(wall, text) or is_label(wall, text) for text in texts)
        for texts in (page.titles, page.headings)
    )
    if needs_headline and not (in_title or in_heading):
        return 0
    if not in_title and page.tells_own_story(partial(_is_notice, wall)):
        return 0
    # Under such a headline the whole page may speak for the wall; without one, only its opening.
    texts = (
        [text for line, text in page.said if line.role != "link"] if in_title or in_heading else page.opening
    )
    others = set(texts) - set(page.headings if in_heading else [])
    # Under a page's own title, "Access is forbidden after ten" is what it has to say.
    is_own = page.title_line is not None and not (in_title or in_heading or page.evidence.noindex)
    is_set = phrases(wall, "notices").search
    is_loose_enough = not is_own or wall is Reason.RATE_LIMITED or _only_suggests(wall, page)
    notices = sum(
        _is_notice(wall, text) and bool(is_loose_enough or is_set(text) or is_announcement(wall, text))
        for text in others
    )
    banners = page.titles + page.headings

    if wall is Reason.LOGIN_REQUIRED:
        if not (
            _offers_login(page)
            or notices
            or any(is_announcement(wall, text) or text.startswith("401 ") for text in banners)
        ):
            return 0  # A manual's page called "Login".
    else:
        banners += page.opening  # Not for logins: many a real page says "Log in to see the comments".
    if wall is Reason.BLOCKED_CAPTCHA and page.evidence.fields > 1 and not (in_title or in_heading):
        return 0  # The captcha guards a form.

    is_lone = page.is_bare or (page.substance < thresholds.LONE_LABEL_WORDS and page.title_line is None)
    is_labelled = not (in_title or in_heading) and any(is_label(wall, text) for text in others)
    return (
        thresholds.REPEATED_SIGN[in_title + in_heading]
        + (thresholds.REPEATED_SIGN[min(notices, 2)] or _hints(wall, page))
        + any(is_announcement(wall, text) for text in banners)
        + thresholds.RETRY_SIGN * bool(notices and any(map(phrases(wall, "retry").search, others)))
        + is_labelled * (2 if is_lone and wall is not Reason.LOGIN_REQUIRED else 1)
    )


def _only_suggests(wall: Reason, page: View) -> bool:
    """A listing's name, one line of notice, and then others in its place."""
    if wall is not Reason.SOFT_404 or "date" in page.evidence.authorship:
        return False
    words = _words_before_suggestions(wall, page)
    return words is not None and words <= thresholds.LONE_LABEL_WORDS


def _is_notice(wall: Reason, text: str) -> bool:
    return find_notice(wall, text) and not phrases("words", "explaining").search(text)


def _hints(wall: Reason, page: View) -> int:
    text = " ".join(page.titles + page.opening)
    hints = len({hint[0] for hint in phrases(wall, "hints").finditer(text)})
    return (
        min(hints // 2, thresholds.MOST_HINTS_SIGN)
        if hints >= thresholds.LEAST_HINTS and phrases("words", "addressing").search(text)
        else 0
    )


def _structure(wall: Reason, page: View) -> int:
    """The signs that are not in the page's own sentences."""
    evidence = page.evidence
    if wall is Reason.LOGIN_REQUIRED:
        controls = (text for line, text in page.said if line.role in ("button", "link"))
        has_form = page.has_login_form or any(map(phrases(wall, "providers").fullmatch, controls))
        if not has_form or page.tells_own_story(partial(_is_notice, wall)):
            return 0
        is_central = evidence.password_line in range(*evidence.core or (0, 0)) and page.title_line is None
        return thresholds.LOGIN_FORM_SIGN + is_central
    if wall is Reason.SOFT_404:
        return thresholds.ERROR_NAME_SIGN * evidence.named_error
    if wall is Reason.PARKED_DOMAIN:
        return thresholds.REPEATED_SIGN[parking_signs(page)]
    if wall not in BOT_WALLS:
        return 0
    text = " ".join(line.text for line in page.lines)
    has_id = bool(_REQUEST_ID.search(text))
    # A wiki signs an edit with a bare address.
    reference = has_id + bool(_ADDRESS.search(text) and (has_id or "IP" in text))
    if wall is Reason.BLOCKED_CAPTCHA:
        return thresholds.CAPTCHA_SIGN + reference if evidence.captcha else 0
    return reference


def _offers_login(page: View) -> bool:
    """Some logins ask for the address first, or send the reader to a provider."""
    has_controls = any(line.role in ("button", "link") for line in page.lines)
    return bool(page.evidence.fields) or (has_controls and page.substance < thresholds.LOGIN_LINK_WORDS)
