"""Walls and error pages. Their signs add up, and must outweigh the text that the page has of its own."""

import re
from functools import partial

from webstack.read.gate import thresholds
from webstack.read.gate.consent import is_all_consent
from webstack.read.gate.phrases import fold, phrases
from webstack.read.gate.view import View, is_announcement, is_label
from webstack_common.failures import BOT_WALLS, Reason

_STATUSES = {401: {Reason.LOGIN_REQUIRED}, 403: BOT_WALLS, 429: BOT_WALLS, 503: BOT_WALLS}
# A tie goes to the earlier.
_WALLS = (
    Reason.BLOCKED_CAPTCHA,
    Reason.BLOCKED_BOT,
    Reason.LOGIN_REQUIRED,
    Reason.PARKED_DOMAIN,
    Reason.SOFT_404,
    Reason.COOKIE_WALL,
)
# In any language, a firewall gives the visitor's address and an id to quote to the site's owner.
_ADDRESS = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
_REQUEST_ID = re.compile(r"(?:ID|[Ii]d\b|[Rr][eé]f\w{0,8})\W{1,4}(?=[\w.-]{0,12}\d)[\w.-]{12}")
_ORIGIN_ERROR = re.compile(r"\b5[0-3]\d:")


def find_wall(page: View) -> Reason | None:
    # Text that the reader left out, as hidden or as boilerplate, is not what the caller would get.
    words = min(page.substance, page.document_words)
    if Reason.BLOCKED_CLOUDFLARE in page.evidence.markers and words < thresholds.CLOUDFLARE_WORDS:
        # It sends the same markup when the site behind it is down.
        return Reason.SOFT_404 if _ORIGIN_ERROR.search(page.evidence.title) else Reason.BLOCKED_CLOUDFLARE
    strengths = {wall: _strength(wall, page) for wall in _WALLS}
    wall = max(_WALLS, key=strengths.__getitem__)
    against = (
        sum(thresholds.AUTHORSHIP_COUNTERSIGNS[mark] for mark in page.evidence.authorship)
        + thresholds.EXPLAINING_COUNTERSIGN * page.explains
    )
    strength = min(strengths[wall] - against, max(thresholds.OUTWEIGHED_WORDS))
    found = wall if words <= thresholds.OUTWEIGHED_WORDS.get(strength, -1) else None
    # Challenges speak of cookies too.
    return Reason.COOKIE_WALL if found not in BOT_WALLS and is_all_consent(page) else found


def _strength(wall: Reason, page: View) -> int:
    strength = (
        _wording(wall, page)
        + _structure(wall, page)
        + thresholds.VENDOR_SIGN * (wall in page.evidence.markers)
    )
    if strength:
        strength += page.evidence.noindex + thresholds.STATUS_SIGN * (wall in _STATUSES.get(page.status, ()))
    return strength


def _wording(wall: Reason, page: View) -> int:
    if any(map(phrases(wall, "titles").match, [fold(page.evidence.title), *page.titles, *page.headings])):
        return thresholds.VENDOR_SIGN
    in_title, in_heading = (
        any(is_announcement(wall, text) or is_label(wall, text) for text in texts)
        for texts in (page.titles, page.headings)
    )
    if not in_title and page.tells_own_story(partial(_is_notice, wall)):
        return 0
    # Under such a headline the whole page may speak for the wall; without one, only its opening.
    texts = (
        [text for line, text in page.said if line.role != "link"] if in_title or in_heading else page.opening
    )
    others = set(texts) - set(page.headings if in_heading else [])
    notices = sum(_is_notice(wall, text) for text in others)
    banners = page.titles + page.headings

    if wall is Reason.LOGIN_REQUIRED:
        if not (_offers_login(page) or notices or any(is_announcement(wall, text) for text in banners)):
            return 0  # A manual's page called "Login".
    else:
        banners += page.opening  # Not for logins: many a real page says "Log in to see the comments".
    if wall is Reason.BLOCKED_CAPTCHA and page.evidence.fields > 1 and not (in_title or in_heading):
        return 0  # The captcha guards a form.

    is_labelled = not (in_title or in_heading) and any(is_label(wall, text) for text in others)
    return (
        thresholds.REPEATED_SIGN[in_title + in_heading]
        + (thresholds.REPEATED_SIGN[min(notices, 2)] or _hints(wall, page))
        + any(is_announcement(wall, text) for text in banners)
        + is_labelled * (2 if page.is_bare and wall is not Reason.LOGIN_REQUIRED else 1)
    )


def _is_notice(wall: Reason, text: str) -> bool:
    return bool(phrases(wall, "notices").search(text)) and not phrases("words", "explaining").search(text)


def _hints(wall: Reason, page: View) -> int:
    text = " ".join(page.titles + page.opening)
    hints = len({hint[0] for hint in phrases(wall, "hints").finditer(text)})
    return (
        min(hints // 2, thresholds.MOST_HINTS_SIGN)
        if hints >= thresholds.LEAST_HINTS and phrases("words", "addressing").search(text)
        else 0
    )


def _structure(wall: Reason, page: View) -> int:
    """The signs that need no words."""
    evidence = page.evidence
    if wall is Reason.LOGIN_REQUIRED:
        controls = (text for line, text in page.said if line.role in ("button", "link"))
        has_form = evidence.password_field or any(map(phrases(wall, "providers").fullmatch, controls))
        return thresholds.LOGIN_FORM_SIGN * (has_form and not page.tells_own_story(partial(_is_notice, wall)))
    if wall not in BOT_WALLS:
        return 0
    text = " ".join(line.text for line in page.lines)
    reference = bool(_ADDRESS.search(text)) + bool(_REQUEST_ID.search(text))
    if wall is Reason.BLOCKED_CAPTCHA:
        return thresholds.CAPTCHA_SIGN + reference if evidence.captcha else 0
    return reference


def _offers_login(page: View) -> bool:
    """Some logins ask for the address first, or send the reader to a provider."""
    has_controls = any(line.role in ("button", "link") for line in page.lines)
    return bool(page.evidence.fields) or (has_controls and page.substance < thresholds.LOGIN_LINK_WORDS)
