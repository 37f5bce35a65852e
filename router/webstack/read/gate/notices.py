"""Short pages, weighed sentence by sentence: is there anything but a wall's message?"""

import re
from collections import Counter
from functools import cached_property
from itertools import dropwhile

from webstack.read.gate import thresholds
from webstack.read.gate.messages import MessageKind
from webstack.read.gate.phrases import find_notice, fold, phrases
from webstack.read.gate.sentences import REASONS, Sentence, read_sentences
from webstack.read.gate.statuses import shows_status, stated_wall
from webstack.read.gate.view import View
from webstack.read.gate.walls import shows_samples
from webstack_common.evidence import Line
from webstack_common.failures import Reason

# Real pages say these of one of their parts: "No comments yet", "Log in to see more", "Enable cookies".
_ASIDES = (MessageKind.EMPTY, MessageKind.LOGIN, MessageKind.COOKIES)
_TRAIL_STEP = re.compile(r"[/>›»] ")
_PAGING = re.compile(r"^\W*(?:Previous|Next)\b")
_ISSUE_NUMBER = re.compile(r"(?:^|\s)#\d{1,7}\b(?!\.)|(?i:issue|bug|ticket) ?\d{1,7}\b")
_TRACE_ID = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f][\da-f-]{9,35}", re.I)
_TIME_OF_POSTING = re.compile(r"(?<!\d)20\d\d(?!\d).{0,24}(?<![\d:])\d\d?[:.]\d\d(?![\d:])")


class Notices:
    def __init__(self, page: View) -> None:
        self._page = page

    @cached_property
    def sentences(self) -> list[Sentence]:
        return read_sentences(self._page)

    @cached_property
    def wall(self) -> Reason | None:
        """The wall whose message outweighs all else that the page says."""
        page, messages = self._page, self._messages
        if not messages or page.explains or shows_samples(page):
            return None
        others = sum(line.substance for line in page.lines if line.role == "quote")
        # With no sentence of the page's own under them, headings only name the site's parts.
        has_text = any(one.is_own_statement for one in self.sentences) or self._links_follow
        counted = [one for one in self.sentences if has_text or one.place != "heading"]
        own = sum(sentence.own_words for sentence in counted) + others + page.recovered_words
        strength = min(self._strength, max(thresholds.NOTICE_OUTWEIGHS_WORDS))
        if own > thresholds.NOTICE_OUTWEIGHS_WORDS.get(strength, -1):
            return None
        kinds: Counter[Reason] = Counter()
        for message in messages:
            kinds[REASONS[message.kind]] += _points(message)
        if len(kinds) > 1:  # "Nothing here" heads other walls too.
            del kinds[Reason.EMPTY_BODY]
        if kinds[Reason.RATE_LIMITED] > 1:  # "Error" and "denied" stand over these too.
            return Reason.RATE_LIMITED
        if kinds[Reason.BLOCKED_BOT] and (kinds[Reason.LOGIN_REQUIRED] or page.has_login_form):
            return Reason.LOGIN_REQUIRED
        return kinds.most_common(1)[0][0]

    @property
    def is_doubtful(self) -> bool:
        """Whether a short page that is handed on is headed like a wall."""
        return not self._is_posted and any(map(_is_a_walls_headline, self._messages))

    def only_reports(self, wall: Reason) -> bool:
        """Whether a wall's words only head a text on other matters, as in an issue or a manual."""
        page, evidence = self._page, self._page.evidence
        if evidence.markers or evidence.captcha or evidence.named_error or page.status >= 400:
            return False
        if not any(line.is_prose for line in page.lines) or page.substance > thresholds.NOTICE_PAGE_WORDS:
            return False
        named = page.titles + [text for line, text in page.said if _is_trail(line, page)]
        story = [one for one in self.sentences if one.place == "text" and one.text not in named]
        plain = [
            one
            for one in story
            if one.certainty + one.advice <= thresholds.PLAIN_SENTENCE and not find_notice(wall, one.text)
        ]
        if sum(one.words for one in plain) < thresholds.REPORT_WORDS:
            return False
        if self._is_posted:
            return True
        # A badge or an anchor may follow the title in its heading.
        titles = tuple(filter(None, page.titles))
        is_dated = "date" in evidence.authorship
        roles = ("heading", "link") if is_dated else ("heading",)
        headlines = (
            index
            for index, (line, text) in enumerate(page.said)
            if (line.role in roles and text.startswith(titles)) or _is_trail(line, page)
        )
        # Some wikis name a page in its title alone.
        headline = next(headlines, None if page.headings or stated_wall(page) else -1)
        if headline is None or evidence.noindex or page.has_login_form or plain != story:
            return False
        under_byline = dropwhile(_may_be_byline, (line for line, _ in page.said[headline + 1 :]))
        has_way_out = any(line.role != "text" and not _PAGING.search(line.text) for line in under_byline)
        # A wall with words of its own still speaks to its visitor, or offers a way out.
        text = " ".join(one.text for one in story)
        return not (
            phrases("words", "addressing").search(text)
            or phrases(wall, "hints").search(text)
            or (has_way_out and not (is_dated and headline >= 0))
        )

    @property
    def _links_follow(self) -> bool:
        return any(line.role == "link" and line.substance for line in self._page.lines)

    @cached_property
    def _is_posted(self) -> bool:
        """It has an issue's number, or a byline above its text."""
        page = self._page
        last = max((index for index, line in enumerate(page.lines) if line.is_prose), default=0)
        return bool(_ISSUE_NUMBER.search(page.evidence.title)) or any(
            line.words <= thresholds.BYLINE_WORDS and _TIME_OF_POSTING.search(line.text)
            for line in page.lines[:last]
        )

    @cached_property
    def _messages(self) -> list[Sentence]:
        """A wall states its business before anything else."""
        has_statement = any(one.is_own_statement for one in self.sentences)
        messages: list[Sentence] = []
        said = 0.0
        for sentence in self.sentences:
            if said > thresholds.PREAMBLE_WORDS:
                break
            said += sentence.own_words * sentence.is_own_statement
            is_aside = sentence.kind in _ASIDES and sentence.place == "text" and has_statement
            # A lone word is as often a name, which means something in one language or another.
            is_weak = (said and not messages) or sentence.words == 1
            least = thresholds.SURE_MESSAGE if is_weak else thresholds.LIKELY_MESSAGE
            if sentence.certainty >= least and not is_aside and self._fits(sentence):
                messages.append(sentence)
        return messages

    def _fits(self, message: Sentence) -> bool:
        evidence = self._page.evidence
        if message.place == "link":
            return False
        if message.place == "header":
            return message.certainty >= thresholds.SURE_MESSAGE and message.kind not in _ASIDES
        if message.kind is MessageKind.CAPTCHA:
            return evidence.fields <= 1  # Or else it guards a form.
        if message.kind is MessageKind.AGE:  # It needs a way to answer.
            return bool(evidence.fields) or any(line.role in ("button", "link") for line in self._page.lines)
        parts = ("comments", "extras", "taking_part") if message.kind in _ASIDES else ()
        if any(phrases("words", key).search(message.text) for key in parts):
            return False
        if message.kind is MessageKind.LOGIN and not message.is_statement:
            return bool(evidence.fields) or (message.place == "heading" and message.words > 1)
        return True

    @property
    def _has_own_subject(self) -> bool:
        if self._page.title_line is None:
            return False
        said = [one for one in self._messages if one.place == "text"]
        if not said:
            has_statement = any(one.is_own_statement for one in self.sentences)
            is_titled = any(one.text in self._page.titles for one in self._messages)
            return (has_statement or not is_titled) and not any(map(_is_a_walls_headline, self._messages))
        # Under a page's own title, "Access is forbidden after ten" is what it has to say.
        return said == self._messages and all(
            one.kind is MessageKind.DENIED
            or one.certainty < (thresholds.FAIR_MESSAGE if one.is_statement else thresholds.SURE_MESSAGE)
            for one in said
        )

    @property
    def _is_untitled(self) -> bool:
        """An author's headline is in the title too, while a wall's often stands under the site's name."""
        page = self._page
        return page.title_line is None and any(
            _is_a_walls_headline(one) and [one.text] == page.headings[:1] for one in self._messages
        )

    @property
    def _is_unlisted(self) -> bool:
        """Whoever writes under a wall's headline wants to be found."""
        return self._page.evidence.noindex and any(
            one.place == "heading" and one.certainty >= thresholds.SURE_MESSAGE and one.kind not in _ASIDES
            for one in self._messages
        )

    @property
    def _strength(self) -> int:
        page, evidence = self._page, self._page.evidence
        points = {message.text: _points(message) for message in self._messages}
        strength = sum(points.values()) + (len(points) < len(self._messages))  # The title is repeated.
        strength += any(
            one.advice + one.certainty >= thresholds.LIKELY_MESSAGE > one.certainty for one in self.sentences
        )
        strength += evidence.noindex + thresholds.ERROR_NAME_SIGN * evidence.named_error
        strength += thresholds.STATUS_SIGN * shows_status(page)
        bars_entry = any(one.kind in (MessageKind.LOGIN, MessageKind.DENIED) for one in self._messages)
        strength += thresholds.LOGIN_FORM_SIGN * (page.has_login_form and bars_entry)
        asks_age = any(one.kind is MessageKind.AGE for one in self._messages)
        answers = evidence.fields + sum(line.role == "button" for line in page.lines)
        strength += thresholds.AGE_FORM_SIGN * (asks_age and answers > 1)
        strength += thresholds.UNTITLED_SIGN * self._is_untitled
        strength += thresholds.UNLISTED_SIGN * self._is_unlisted
        strength += any(_TRACE_ID.fullmatch(line.text) for line in page.lines)
        strength -= thresholds.OWN_TITLE_COUNTERSIGN * self._has_own_subject
        strength -= sum(thresholds.AUTHORSHIP_COUNTERSIGNS[mark] for mark in evidence.authorship - {"table"})
        return strength - thresholds.EXPLAINING_COUNTERSIGN * self._is_posted


def _may_be_byline(line: Line) -> bool:
    return line.role in ("link", "text") and line.words <= thresholds.NAME_WORDS


def _is_trail(line: Line, page: View) -> bool:
    """As in "Harbour / Tickets", which some wikis have for a headline."""
    *above, last = _TRAIL_STEP.split(line.text)
    return bool(above) and line.role == "text" and fold(last) in page.titles


def _is_a_walls_headline(message: Sentence) -> bool:
    """Titles such as "No water" and "Errata" only come near to one."""
    is_certain = message.certainty >= thresholds.CERTAIN_MESSAGE
    return message.place != "text" and is_certain and message.kind not in _ASIDES


def _points(message: Sentence) -> int:
    return 1 + (message.certainty >= thresholds.SURE_MESSAGE)
