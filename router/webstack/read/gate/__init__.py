"""The content gate: is this document the page, or something that stands in its place?"""

from webstack.read.gate import thresholds
from webstack.read.gate.gaps import gap_warning
from webstack.read.gate.limits import find_challenge
from webstack.read.gate.notices import Notices
from webstack.read.gate.paywalls import find_paywall
from webstack.read.gate.plain import find_plain_wall
from webstack.read.gate.redirects import find_dead_link, redirect_warning
from webstack.read.gate.regions import REGION_PICKER, is_region_picker
from webstack.read.gate.shells import Shell
from webstack.read.gate.view import View
from webstack.read.gate.walls import find_removal, find_wall, is_plainly_a_text
from webstack_common.evidence import AMPLE_WORDS
from webstack_common.failures import BOT_WALLS, ErrorClass, Failure, Reason
from webstack_common.wire import Acceptance, Document, Snapshot

# Response headers by which a vendor says that it answered in the site's place.
_HEADERS = {
    ("cf-mitigated", "challenge"): Reason.BLOCKED_CLOUDFLARE,
    ("x-amzn-waf-action", "captcha"): Reason.BLOCKED_CAPTCHA,
    ("x-amzn-waf-action", "challenge"): Reason.BLOCKED_BOT,
    ("x-vercel-mitigated", "challenge"): Reason.BLOCKED_BOT,
}
# People write about these under the wall's own words.
_REPORTED = (Reason.SOFT_404, Reason.BLOCKED_BOT, Reason.RATE_LIMITED, Reason.LOGIN_REQUIRED)
_HEADED_LIKE_A_WALL = (
    "This short page is headed like an error or a refusal, and may be a notice in place of the page."
)


def judge(snapshot: Snapshot, document: Document, asked_url: str | None = None) -> Acceptance | Failure:
    """`asked_url` is the address before any redirect."""
    found = announced_wall(snapshot) or _judge_content(snapshot, document)
    verdict = Failure(found) if isinstance(found, Reason) else found
    # A wall on the front page may lead back to the page, once it is passed.
    is_wall = isinstance(verdict, Failure) and verdict.rule.error_class is not ErrorClass.UNREADABLE
    if asked_url and not is_wall and (dead := find_dead_link(asked_url, snapshot.url, document)):
        return dead
    if verdict is Acceptance.ACCEPTED and not snapshot.rendered and gap_warning(snapshot, document):
        return Acceptance.THIN
    return verdict


def doubts(snapshot: Snapshot, document: Document, asked_url: str | None = None) -> list[str]:
    """Warnings for a page that is handed on."""
    moved = asked_url and redirect_warning(asked_url, snapshot.url, document)
    warnings = (gap_warning(snapshot, document), moved, _wall_warning(snapshot, document))
    return [warning for warning in warnings if warning]


def _wall_warning(snapshot: Snapshot, document: Document) -> str | None:
    if document.evidence is None or document.word_count > thresholds.DOUBTFUL_WORDS:
        return None
    page = View(document.evidence, document.word_count, snapshot.status, snapshot.rendered)
    return _HEADED_LIKE_A_WALL if Notices(page).is_doubtful else None


def judge_429(snapshot: Snapshot, document: Document) -> Reason | None:
    """The wall, if the page sets a test that a browser can pass, rather than asks for fewer requests."""
    return announced_wall(snapshot) or find_challenge(snapshot, document, judge(snapshot, document))


def announced_wall(snapshot: Snapshot) -> Reason | None:
    if snapshot.rendered:  # The browser may have passed the challenge since those headers came.
        return None
    return next(
        (wall for (name, value), wall in _HEADERS.items() if snapshot.headers.get(name) == value), None
    )


def _judge_content(snapshot: Snapshot, document: Document) -> Acceptance | Reason | Failure:
    has_text = bool(document.markdown.strip())
    if document.evidence is None:
        return (find_plain_wall(snapshot, document) or Acceptance.ACCEPTED) if has_text else Reason.EMPTY_BODY

    if document.evidence.ample:
        return Acceptance.ACCEPTED
    page = View(document.evidence, document.word_count, snapshot.status, snapshot.rendered)
    if min(page.own_substance, document.word_count) >= AMPLE_WORDS:
        return find_paywall(page, document.markdown) or find_removal(page) or Acceptance.ACCEPTED
    if is_plainly_a_text(page):
        return find_paywall(page, document.markdown) or Acceptance.ACCEPTED

    shell = Shell(page)
    notices = Notices(page)
    wall = _find_any_wall(page, notices, is_shell=shell.is_certain)
    if not (wall or shell.is_certain) and page.core:
        wall = _find_framed_wall(page.core)
    if wall in BOT_WALLS or (wall and wall in page.evidence.markers):
        return wall
    # An app that is yet to start often carries its own error page, login box or consent banner.
    if shell.is_certain and page.evidence.empty_mount and not page.evidence.password_field:
        return Reason.JS_SHELL
    if reason := find_paywall(page, document.markdown) or wall:
        return reason
    if is_region_picker(page):
        return REGION_PICKER
    if shell.is_certain:
        return Reason.JS_SHELL
    if not has_text or (page.evidence.empty_content and page.substance < thresholds.BLANK_PAGE_WORDS):
        return Reason.EMPTY_BODY
    if notices.wall is Reason.EMPTY_BODY:
        return Reason.EMPTY_BODY
    return Acceptance.THIN if shell.is_possible else Acceptance.ACCEPTED


def _find_any_wall(page: View, notices: Notices, *, is_shell: bool) -> Reason | None:
    wall = find_wall(page)
    if not (wall or is_shell) and notices.wall is not Reason.EMPTY_BODY:
        wall = notices.wall
    return None if wall and wall in _REPORTED and notices.only_reports(wall) else wall


def _find_framed_wall(core: View) -> Reason | None:
    """The core must say so itself: the title may belong to a text outside it."""
    wall = _find_any_wall(core, Notices(core), is_shell=False)
    untitled = core.changed(title="")
    return wall if wall and _find_any_wall(untitled, Notices(untitled), is_shell=False) else None
