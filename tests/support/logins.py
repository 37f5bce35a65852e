"""Logins made without a browser, and a site that wants one."""

from tests.support import pages
from webstack.logins.login import Login
from webstack.read.target import parse_target
from webstack_common.site_state import Cookie, SiteState

SESSION = "s3ss10n-8c1f7e2a"
SECRET_TEXT = "The harbour dues rise by a twelfth in April"
SIGN_OUT = '<nav><a href="/account/logout">Sign out</a></nav>'
SIGN_IN = '<nav><a href="/account/login">Sign in</a></nav>'
BROWSER = "Mozilla/5.0 (X11; Linux x86_64) TheirBrowser/1"


def make_login(url, cookies=None, *, storage=None, is_account=True):
    """`cookies` are `Cookie`s, or values by name."""
    home, cookies = parse_target(url), {"sid": SESSION} if cookies is None else cookies
    if isinstance(cookies, dict):
        cookies = [Cookie(name=name, value=value) for name, value in cookies.items()]
    state = SiteState(origin=home.origin, user_agent=BROWSER, cookies=cookies, local_storage=storage or {})
    return Login(site=home.site, state=state, is_account=is_account)


async def keep_login(stack, url, cookies=None, **fields):
    login = make_login(url, cookies, **fields)
    await stack.logins.kept.keep(login)
    return login


def private_page(menu=SIGN_OUT, text=SECRET_TEXT):
    return pages.article("Minutes", f"{text}.", *pages.PARAGRAPHS) + menu


def members_only(site, path="/minutes", body=None, **reply):
    """Anyone without the session is sent to the form."""
    site.serve("/account/login", pages.LOGIN)

    def answer(exchange):
        if f"sid={SESSION}" in exchange.seen.headers.get("Cookie", ""):
            exchange.reply(body or private_page(), **reply)
        else:
            exchange.reply(status=302, headers={"Location": "/account/login"})

    return site.handle(path, answer)


def carried(site):
    """The paths whose requests held the session, in any header or in the URL."""
    return [seen.path for seen in site.requests if SESSION in f"{seen.headers}{seen.target}{seen.body}"]
