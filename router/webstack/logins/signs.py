"""Links that sign a visitor in or out, and what a page's own say of its session."""

import html
import re
from urllib.parse import unquote, urlsplit

_JOIN = r"[\s_+-]?"
_OUT_WORDS = (
    rf"(?:log|sign){_JOIN}(?:me{_JOIN})?(?:out|off)|(?:end|destroy|kill|close){_JOIN}session|abmelden|abmeldung"
    rf"|ausloggen|(?:se{_JOIN})?d[eé]connect?(?:er|xion)|d[eé]connexion|(?:cerrar|finalizar){_JOIN}sesi[oó]n"
    rf"|(?:encerrar|terminar){_JOIN}sess[aã]o|desconectar(?:se)?|deslogar|disconnetti|uitloggen|afmelden"
    rf"|wyloguj|logga{_JOIN}ut|logg{_JOIN}ut|log{_JOIN}ud|kirjaudu{_JOIN}ulos|odhl[aá]sit"
)
# These also mean plain "leave", so they count only as a link's whole text or a path's last step.
_SHORT_OUT_WORDS = (
    "sair|salir|esci|выйти|выход|вийти|çıkış(?: yap)?"
    "|退出(?:登录|登錄)?|注销|登出|ログアウト|サインアウト|로그아웃"
)
# `UserLogout` and `doLogoff` count, and `catalog-outlet` and `design-office` do not.
_OUT_IN_URL = re.compile(
    rf"(?<![a-z])(?:user|do|action|account|auth|sso|saml|cas|wp)?(?:{_OUT_WORDS})(?![a-z])"
    rf"|/(?:{_SHORT_OUT_WORDS})(?:\.\w+)?/?(?:[?#]|$)|/sessions?/(?:destroy|delete|end)(?![a-z])"
)
_OUT_AS_TEXT = re.compile(rf"\W*(?:(?:{_OUT_WORDS})(?:\W.{{0,40}})?|(?:{_SHORT_OUT_WORDS})\W*)", re.S)
_IN_IN_URL = re.compile(rf"(?<![a-z])(?:user)?(?:log|sign){_JOIN}(?:in|on)(?![a-z])")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ADDRESS = re.compile(r"""(?:href|action|data-url)\s*=\s*["']?([^"'\s>]{1,2000})""", re.I)
_MAX_MARKUP_BYTES = 1024 * 1024


def is_sign_out(url: str, text: str = "") -> bool:
    """Whether following this link may end the session. It errs on the side of yes."""
    return bool(_OUT_IN_URL.search(_words(url)) or _OUT_AS_TEXT.fullmatch(text.strip()[:200].lower()))


def is_sign_in(url: str) -> bool:
    return bool(_IN_IN_URL.search(_words(url)))


def is_signed_in(body: bytes) -> bool | None:
    """True if the page offers to sign out, False if it offers only to sign in, and None if neither."""
    markup = body[:_MAX_MARKUP_BYTES].decode(errors="replace")
    addresses = [_words(html.unescape(address)) for address in set(_ADDRESS.findall(markup))]
    if any(map(_OUT_IN_URL.search, addresses)):
        return True
    return False if any(map(_IN_IN_URL.search, addresses)) else None


def _words(url: str) -> str:
    try:
        url = urlsplit(url)._replace(scheme="", netloc="").geturl()
    except ValueError:
        return ""
    return _HUMP.sub("-", unquote(url)).lower()
