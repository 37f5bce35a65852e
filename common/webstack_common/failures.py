"""Every way a request can fail, and what follows from each."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple


class ErrorClass(StrEnum):
    INVALID_REQUEST = auto()
    UNAUTHORIZED = auto()
    POLICY_REFUSED = auto()
    NOT_FOUND = auto()
    UNREADABLE = auto()
    RATE_LIMITED = auto()
    BLOCKED = auto()
    UPSTREAM_ERROR = auto()
    UNAVAILABLE = auto()
    TIMEOUT = auto()


HTTP_STATUS = {
    ErrorClass.INVALID_REQUEST: 400,
    ErrorClass.UNAUTHORIZED: 401,
    ErrorClass.POLICY_REFUSED: 403,
    ErrorClass.NOT_FOUND: 404,
    ErrorClass.UNREADABLE: 422,
    ErrorClass.RATE_LIMITED: 429,
    ErrorClass.BLOCKED: 502,
    ErrorClass.UPSTREAM_ERROR: 502,
    ErrorClass.UNAVAILABLE: 503,
    ErrorClass.TIMEOUT: 504,
}


class Reason(StrEnum):
    INVALID_REQUEST = auto()
    INVALID_URL = auto()
    SOURCE_LIMIT = auto()
    STALE_CURSOR = auto()
    BAD_TOKEN = auto()
    ROBOTS_DISALLOW = auto()
    ROBOTS_UNAVAILABLE = auto()
    DOMAIN_BLACKOUT = auto()
    PRIVATE_ADDRESS = auto()
    NOT_FOUND = auto()
    SOFT_404 = auto()
    PARKED_DOMAIN = auto()
    JS_SHELL = auto()
    EMPTY_BODY = auto()
    PARSE_FAILED = auto()
    CATEGORY_LANDING = auto()
    UNSUPPORTED_CONTENT_TYPE = auto()
    TOO_LARGE = auto()
    ACTION_FAILED = auto()
    RATE_LIMITED = auto()
    BLOCKED_CLOUDFLARE = auto()
    BLOCKED_CAPTCHA = auto()
    BLOCKED_BOT = auto()
    COOKIE_WALL = auto()
    LOGIN_REQUIRED = auto()
    PAYWALL_HARD = auto()
    PAYWALL_SOFT_WITH_PARTIAL = auto()
    SERVER_ERROR = auto()
    DNS_FAIL = auto()
    TLS_ERROR = auto()
    CONNECTION_FAILED = auto()
    TOO_MANY_REDIRECTS = auto()
    BROWSER_UNAVAILABLE = auto()
    CONVERTER_UNAVAILABLE = auto()
    SEARCH_UNAVAILABLE = auto()
    ANSWER_UNAVAILABLE = auto()
    STORAGE_UNAVAILABLE = auto()
    OVERLOADED = auto()
    INTERNAL = auto()
    TIMEOUT = auto()
    DEADLINE_EXCEEDED = auto()


class Action(StrEnum):
    """What the ladder does next."""

    STOP = auto()  # A fact about the URL, which no other tier would change.
    CLIMB = auto()  # Evidence about the page: a dearer tier may get it.
    SKIP = auto()  # Our own outage: it costs no attempt and teaches no route.


class Rule(NamedTuple):
    error_class: ErrorClass
    action: Action
    cache_seconds: int
    retryable: bool
    advice: str


_C, _R = ErrorClass, Reason
_STOP, _CLIMB, _SKIP = Action.STOP, Action.CLIMB, Action.SKIP
_OTHER = "Use another source."

# fmt: off
RULES: dict[Reason, Rule] = {
    _R.INVALID_REQUEST: Rule(_C.INVALID_REQUEST, _STOP, 0, False, "Correct the request; /docs lists its fields."),
    _R.INVALID_URL: Rule(_C.INVALID_REQUEST, _STOP, 0, False, "Give an http or https URL."),
    _R.SOURCE_LIMIT: Rule(_C.INVALID_REQUEST, _STOP, 0, False, "This URL is past the mode's source limit. Ask for it in another call, or use a deeper mode."),
    _R.STALE_CURSOR: Rule(_C.INVALID_REQUEST, _STOP, 0, False, "The page has changed since this cursor was made. Read it again without the cursor."),
    _R.BAD_TOKEN: Rule(_C.UNAUTHORIZED, _STOP, 0, False, "Send the server's token as 'Authorization: Bearer TOKEN'."),
    _R.ROBOTS_DISALLOW: Rule(_C.POLICY_REFUSED, _STOP, 0, False, f"The site's robots.txt forbids reading this URL. {_OTHER}"),
    _R.ROBOTS_UNAVAILABLE: Rule(_C.UPSTREAM_ERROR, _STOP, 0, True, "The site seems to be down: its robots.txt answers with a server error, so nothing was fetched. Try again in a minute."),
    _R.DOMAIN_BLACKOUT: Rule(_C.POLICY_REFUSED, _STOP, 0, False, f"The operator lists this site in WEBSTACK_BLACKOUT_SITES. {_OTHER}"),
    _R.PRIVATE_ADDRESS: Rule(_C.POLICY_REFUSED, _STOP, 0, False, "The URL leads to an address that is not public. If that is intended, or a VPN answers names from a reserved range, the operator can list it in WEBSTACK_ALLOW_ADDRESSES."),
    _R.NOT_FOUND: Rule(_C.NOT_FOUND, _STOP, 600, False, "The page does not exist. Check the URL, or search for its new address."),
    _R.SOFT_404: Rule(_C.NOT_FOUND, _STOP, 600, False, "The site sent an error page in place of this one. Check the URL, or search for its new address."),
    _R.PARKED_DOMAIN: Rule(_C.NOT_FOUND, _STOP, 3600, False, f"The domain holds only a placeholder. {_OTHER}"),
    _R.JS_SHELL: Rule(_C.UNREADABLE, _CLIMB, 300, False, f"The page is built by scripts, and no content was rendered. {_OTHER}"),
    _R.EMPTY_BODY: Rule(_C.UNREADABLE, _CLIMB, 120, False, f"The page has no text. {_OTHER}"),
    _R.PARSE_FAILED: Rule(_C.UNREADABLE, _STOP, 300, False, f"The content is damaged or could not be parsed. {_OTHER}"),
    _R.CATEGORY_LANDING: Rule(_C.UNREADABLE, _STOP, 600, False, "This is a hub with no items of its own. Ask for a narrower category or a search."),
    _R.UNSUPPORTED_CONTENT_TYPE: Rule(_C.UNREADABLE, _STOP, 3600, False, "This is not a page or a document with text. Look for a text version."),
    _R.TOO_LARGE: Rule(_C.UNREADABLE, _STOP, 3600, False, "The content is over the size limit. Look for a smaller version."),
    _R.ACTION_FAILED: Rule(_C.UNREADABLE, _STOP, 0, False, "An action could not be done. The steps before it were done, and are not undone."),
    _R.RATE_LIMITED: Rule(_C.RATE_LIMITED, _STOP, 0, True, "The site asks for fewer requests. Wait, then try again."),
    _R.BLOCKED_CLOUDFLARE: Rule(_C.BLOCKED, _CLIMB, 300, False, f"A Cloudflare challenge stands before the page. {_OTHER}"),
    _R.BLOCKED_CAPTCHA: Rule(_C.BLOCKED, _CLIMB, 300, False, f"A captcha stands before the page. {_OTHER}"),
    _R.BLOCKED_BOT: Rule(_C.BLOCKED, _CLIMB, 300, False, f"The site refuses automated readers. {_OTHER}"),
    _R.COOKIE_WALL: Rule(_C.BLOCKED, _CLIMB, 600, False, f"A consent wall stands before the page. {_OTHER}"),
    _R.LOGIN_REQUIRED: Rule(_C.BLOCKED, _STOP, 600, False, "The page needs a login. Use another source, or have a person sign in with `webstack login URL`."),
    _R.PAYWALL_HARD: Rule(_C.BLOCKED, _STOP, 3600, False, f"The page is behind a paywall. {_OTHER}"),
    _R.PAYWALL_SOFT_WITH_PARTIAL: Rule(_C.BLOCKED, _STOP, 3600, False, "Only a teaser is free to read. Cite it as a teaser, or use another source."),
    _R.SERVER_ERROR: Rule(_C.UPSTREAM_ERROR, _STOP, 15, True, "The site answered with an error. Try again later."),
    _R.DNS_FAIL: Rule(_C.UPSTREAM_ERROR, _STOP, 15, True, "The host name does not resolve. Check its spelling."),
    _R.TLS_ERROR: Rule(_C.UPSTREAM_ERROR, _STOP, 60, False, f"The site's certificate or TLS set-up is not valid. {_OTHER}"),
    _R.CONNECTION_FAILED: Rule(_C.UPSTREAM_ERROR, _STOP, 0, True, "The connection failed or was cut. Try again later."),
    _R.TOO_MANY_REDIRECTS: Rule(_C.UPSTREAM_ERROR, _STOP, 300, False, f"The URL redirects without end. {_OTHER}"),
    _R.BROWSER_UNAVAILABLE: Rule(_C.UNAVAILABLE, _SKIP, 0, True, "No browser is available. `webstack doctor` says how to get one."),
    _R.CONVERTER_UNAVAILABLE: Rule(_C.UNAVAILABLE, _STOP, 0, True, "The converter is down. Try again; `webstack doctor` names the cause."),
    _R.SEARCH_UNAVAILABLE: Rule(_C.UNAVAILABLE, _STOP, 0, True, "No search engine answered. Try again; `webstack doctor` names the cause."),
    _R.ANSWER_UNAVAILABLE: Rule(_C.UNAVAILABLE, _STOP, 0, True, "No model answered. Use extract with a query instead."),
    _R.STORAGE_UNAVAILABLE: Rule(_C.UNAVAILABLE, _STOP, 0, True, "The job storage cannot be used. Try again; `webstack doctor` names the cause."),
    _R.OVERLOADED: Rule(_C.UNAVAILABLE, _SKIP, 0, True, "The server is at its limit. Try again in a moment."),
    _R.INTERNAL: Rule(_C.UNAVAILABLE, _SKIP, 0, True, "The server met an unexpected fault. Its log has the request id."),
    _R.TIMEOUT: Rule(_C.TIMEOUT, _STOP, 0, True, "The site took too long. Try again later."),
    _R.DEADLINE_EXCEEDED: Rule(_C.TIMEOUT, _STOP, 0, True, "The call ran out of time. Raise deadline_seconds, or use a deeper mode."),
}
# fmt: on

BOT_WALLS = frozenset({Reason.BLOCKED_CLOUDFLARE, Reason.BLOCKED_CAPTCHA, Reason.BLOCKED_BOT})


@dataclass(frozen=True, slots=True)
class Failure:
    """An expected failure, passed as a value."""

    reason: Reason
    detail: str = ""
    """Replaces the reason's advice. Our own words only: a library's text may hold a URL."""
    retry_after_seconds: float | None = None
    origin_status: int | None = None

    @property
    def rule(self) -> Rule:
        return RULES[self.reason]

    @property
    def message(self) -> str:
        return self.detail or self.rule.advice
