import pytest

from webstack.logins.jar import cookie_header, with_cookie
from webstack.logins.signs import is_sign_out
from webstack_common.site_state import Cookie


@pytest.mark.parametrize(
    ("url", "text"),
    [
        *[
            (url, "")
            for url in (
                "/user/logout",
                "/users/sign_out",
                "/Account/LogOff",
                "/wp-login.php?action=logout&_wpnonce=1",
                "/index.php?title=Special%3AUserLogout",
                "/ucp.php?mode=logout",
                "/doLogout.do",
                "/#/log-out",
                "/session/destroy",
                "/connect/endsession",
                "/conta/sair",
                "/déconnexion",
            )
        ],
        *[
            ("/x", text)
            for text in ("Sign out", " Log out (keeper) ", "Abmelden", "Sair", "ログアウト", "→ Выйти")
        ],
    ],
)
def test_sign_out_links(url, text):
    assert is_sign_out(f"https://example.org{url}", text)


@pytest.mark.parametrize(
    ("url", "text"),
    [
        ("https://example.org/catalog-outlet", "Catalog outlet"),
        ("https://example.org/design-office", "Design office"),
        ("https://example.org/blog/outages", "Blog outages"),
        ("https://example.org/como-sair-das-dividas", "Sair das dívidas"),
        ("https://logout.example.org/", "Home"),
    ],
)
def test_other_links(url, text):
    assert not is_sign_out(url, text)


@pytest.mark.parametrize(
    ("set_cookie", "header"),
    [
        ("sid=new; Path=/; Domain=.example.org; Secure", "sid=new"),
        ("sid=; path=/; Max-Age=0", ""),
        ("sid=gone; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT", ""),
        ("sid=new; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT; Max-Age=60", "sid=new"),
        ("sid=new; Path=/; Expires=never; Max-Age=soon", "sid=new"),
        ('more="a=b"', 'more="a=b"; sid=old'),
        ("more=1; Path=/other", "sid=old"),
        ("sid=a\rb; Path=/", "sid=old"),
        ("no value", "sid=old"),
        ("", "sid=old"),
    ],
)
def test_what_a_set_cookie_does(set_cookie, header):
    cookies = with_cookie([Cookie(name="sid", value="old")], "/app/page", set_cookie)
    assert cookie_header(cookies, "/app/next") == header
