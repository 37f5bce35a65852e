"""Consent walls, which are told from a banner by what else the page has to say."""

from webstack.read.gate import thresholds
from webstack.read.gate.phrases import phrases
from webstack.read.gate.view import View
from webstack_common.evidence import PROSE_WORDS


def is_all_consent(page: View) -> bool:
    is_about_consent = phrases("words", "consent").search
    if page.own_substance > thresholds.CONSENT_WORDS or "table" in page.evidence.authorship:
        return False
    about = page.substance - page.recovered_words
    for line in page.lines:
        if line.substance and (line.role == "quote" or not is_about_consent(page.folded(line))):
            about -= line.substance
        # The rest may be the offer of a subscription in place of consent.
        stray = max(thresholds.CONSENT_STRAY_WORDS, thresholds.CONSENT_STRAY_SHARE * about)
        if page.substance - about >= stray:
            return False
    return about >= PROSE_WORDS and not page.tells_own_story(is_about_consent) and _asks(page)


def _asks(page: View) -> bool:
    """A cookie policy is all about consent too, but it has nothing to click and its title says what it is."""
    accept, said = phrases("words", "accept"), page.said
    if any(
        accept.match(text)
        for line, text in said
        if line.role in ("button", "link") and line.words < thresholds.CONSENT_BUTTON_WORDS
    ):
        return True
    cookie_lines = [index for index, (line, text) in enumerate(said) if line.is_prose and "cookie" in text]
    # In any language, two buttons under a sentence about cookies are yes and no.
    if any(
        [line.role for line, _ in said[index + 1 : index + 3]] == ["button"] * 2 for index in cookie_lines
    ):
        return True
    # The buttons may be still to come, from a script.
    is_policy = any(map(phrases("words", "consent").search, page.titles + page.headings[:1]))
    is_index = sum(line.words for line, _ in said if line.role == "link") > thresholds.CONSENT_MENU_WORDS
    return not (is_policy or is_index) and any(accept.search(said[index][1]) for index in cookie_lines)
