"""Pages written for these tests, the vendors' from memory, through tier 1 and the gate."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.gate import (
    ANALYTICS,
    APP,
    BANNER,
    CAPTCHA,
    LINKS,
    NOINDEX,
    NOT_FREE,
    PASSWORD,
    STORY,
    cases,
    in_site,
    page,
    titled,
    verdict,
)
from tests.support.pages import PARAGRAPHS
from webstack.read.gate import judge
from webstack_common.failures import Failure
from webstack_common.wire import Document, Snapshot
from webstack_common.words import count_words

REAL = {
    "tiny": titled("Closed on Monday", "<p>The pool is closed for cleaning.</p>"),
    "tiny with analytics": titled("Closed on Monday", "<p>The pool is closed for cleaning.</p>", ANALYTICS),
    "tiny behind Cloudflare": titled(
        "Opening hours",
        "<p>Daily from nine.</p><script>var a=document.createElement('script');"
        "a.src='/cdn-cgi/challenge-platform/scripts/jsd/main.js';document.head.appendChild(a)</script>",
    ),
    "tiny in Thai": titled("ประกาศ", "<p>ร้านปิดทำการวันจันทร์นี้ และจะเปิดอีกครั้งในวันอังคาร</p>"),
    "one word": page("", "pong"),
    "article about captchas": titled(
        "Why captchas annoy us",
        "<p>Every day a box asks me to verify you are human, and I tick I am not a robot. Checking your "
        "browser takes five seconds, and a form with g-recaptcha or _cf_chl_opt in it takes longer still.</p>"
        + STORY,
        APP,
    ),
    "German note about captchas": titled(
        "Captchas im Alltag",
        "<p>„Bitte bestätigen Sie, dass Sie kein Roboter sind“ steht heute auf jeder zweiten Seite. Wir "
        "haben gezählt, wie oft uns das in einer Woche begegnet ist: vierzehnmal.</p>",
    ),
    "contact form with a captcha": titled(
        "Contacto",
        f'<p>Escríbenos y respondemos en dos días.</p><form><input type="email"><textarea></textarea>'
        f"{CAPTCHA}<label>No soy un robot</label><button>Enviar</button></form>",
    ),
    "manual on 404": titled(
        "404 Not Found",
        "<p>The 404 status code means that the requested page could not be found. Check the identifier in "
        "the path, since deleted projects answer in the same way.</p><pre>GET "
        "/projects/7\nHTTP/1.1 404</pre>",
    ),
    "French manual on 404": titled(
        "Erreur 404",
        "<p>Une erreur 404 signifie que la page demandée est introuvable sur le serveur. Ajoutez une "
        "redirection dans le fichier de configuration quand vous déplacez un "
        "article, puis videz le cache du site.</p>",
    ),
    "manual on login": titled(
        "Login", "<p>Send the key to get a session, which lasts for one hour.</p><pre>POST /login</pre>"
    ),
    "manual on access denied": titled(
        "Fixing Access Denied errors",
        "<p>If your request was blocked, you do not have permission to access the bucket.</p><ol><li>Open "
        "the policy of the bucket in the console.</li><li>Add the role that your function runs "
        "under.</li><li>Save it and wait a minute before the next try.</li></ol>",
    ),
    "manual on errors": titled(
        "Error", "<p>Thrown when the kettle is dry.</p><pre>try { boil() } catch (error) { refill() }</pre>"
    ),
    "short article under a consent dialog": page(
        "Tide pools", f'<div role="dialog">{BANNER * 4}</div><h1>Tide pools</h1><p>{PARAGRAPHS[0]}</p>'
    ),
    "article under an unmarked banner": page("Tide pools", f"<div>{BANNER}</div><h1>Tide pools</h1>{STORY}"),
    "article after a login box": page(
        "Tide pools", f"<div><h2>Log in</h2>{PASSWORD.format('Log in')}</div><h1>Tide pools</h1>{STORY}"
    ),
    "article before a login box": page(
        "Nature notes",
        f"<h1>Tide pools</h1>{STORY}<p>Log in to see the comments.</p>{PASSWORD.format('Log in')}",
    ),
    "cookie policy": titled(
        "Cookie policy",
        "<p>We set one cookie, which keeps your basket for a week. We use no cookies for advertising.</p>",
    ),
    "biscuit recipe": titled(
        "Oat cookies",
        "<p>These cookies keep for a week in a tin, and the dough freezes well.</p><p>Cream the butter with "
        "the sugar, stir in the oats and flour, and bake for twelve minutes at 180 degrees.</p>"
        "<button>Print</button><button>Save</button>",
    ),
    "article with comments to load": titled("Tide pools", f"{STORY * 2}<div>Loading comments…</div>", APP),
    "hidden only on small screens": titled("Tide pools", f'<div class="hidden md:block">{STORY}</div>', APP),
    "misnamed wrapper": page("Tide pools", f'<div class="above-footer">{STORY * 8}</div>', APP),
    "example domain": titled("Example Domain", "<p>This domain is for use in documentation examples.</p>"),
    "long article": titled("Tide pools", STORY * 12, APP),
    "article in a dialog": page("Tide pools", f'<div class="modal">{STORY * 3}</div>', APP),
    "lost cat": titled("Lost cat", "<p>Our cat went missing on Friday. If you find her, please call us.</p>"),
    "forum question": titled(
        "Locked out", "<p>Since yesterday my request was blocked twice. Anyone else?</p>"
    ),
    "landing page with a sign-up form": titled("Tides", f"<p>{PARAGRAPHS[0]}</p>{PASSWORD.format('Join')}"),
    "reminder for subscribers": titled("Tide pools", f"{STORY}<p>Already a subscriber? Log in.</p>"),
    "short manual with scripts": titled("stop", "<p>Stops it.</p><pre>kettle.stop()</pre>", APP),
    "one picture": page("Comic", '<img src="/a.png" alt="A kettle argues with a pot">'),
    "index of short links": titled("Tools", f"<ul>{LINKS}</ul>", APP),
    "whole metered article": titled("Tide pools", f'{STORY * 6}<div class="paywall" hidden></div>', NOT_FREE),
    "paid paragraphs sent whole": titled(
        "Tide pools",
        "".join(f'<p class="paywall">{text} <a href="/x">More</a></p>' for text in PARAGRAPHS * 3),
        NOT_FREE,
    ),
    "idle paywall on a short page": titled("Tide pools", f'{STORY}<div id="paywall-root"></div>'),
    "newsletter appeal": titled(
        "Tide pools", f"{STORY}<p>Subscribe to our newsletter to get more like this.</p>"
    ),
    "article about parked domains": titled(
        "What to do when a domain is for sale",
        f"<p>A page that says this domain is for sale is an advert.</p>{STORY}",
    ),
    "car called 404": titled("Peugeot 404", "<p>A family saloon, built from 1960 to 1975 in Sochaux.</p>"),
    "page that reloads itself": titled(
        "Ferry times", "<p>Next sailing at 14:10.</p>", '<meta http-equiv="refresh" content="60">'
    ),
}

SHELLS = {
    "empty root": page("Shop", '<div id="root"></div>', APP),
    "unknown mount": page("Shop", "<shop-front></shop-front>", APP),
    "long nav and footer": in_site("Orders", "<p>Loading...</p>"),
    "hidden text beside it": in_site("Orders", f'<p>Loading...</p><div class="hidden">{STORY}</div>'),
    "heading and spinner": in_site("Orders", '<h1>Your orders</h1><div class="spinner"></div>'),
    "unmarked nav and footer": page(
        "Orders", f"<div><ul>{LINKS}</ul></div><div>Loading...</div><div><p>© Alder Supply</p></div>", APP
    ),
    "Japanese": in_site("注文", "<h1>ご注文の履歴</h1><p>読み込み中...</p>"),
    "Lithuanian, which has no phrases": in_site(
        "Prekės", "<h1>Visos mūsų prekės ir naujausi pasiūlymai jums</h1><p>Kraunama…</p>"
    ),
    "labels without their subject": in_site(
        "Blue enamel kettle | Alder", f'<div class="skeleton"></div><h2>Reviews</h2><p>{PARAGRAPHS[0]}</p>'
    ),
    "raw template": page("Shop", "<h1>{{ item.name }}</h1><p>{{ item.description | trim }}</p>", APP),
    "asks for scripts": page(
        "Map", "<p>Bitte aktivieren Sie JavaScript in Ihrem Browser, um diese Anwendung zu nutzen.</p>", APP
    ),
    "under a consent dialog": page(
        "News", f'<div id="app"></div><div class="cookie-banner">{BANNER}</div>', APP
    ),
    "under a long consent dialog": page(
        "News", f'<div id="app"></div><div id="consent">{BANNER * 30}</div>', APP
    ),
    "meta refresh": page(
        "Moved",
        '<p>This page has moved. Follow <a href="/new">this link</a> if nothing happens.</p>',
        '<meta http-equiv="refresh" content="0; url=/new">',
    ),
    "script redirect": page(
        "", '<p>Taking you to the new site now.</p><script>location.replace("/new")</script>'
    ),
}

WALLS = {
    "blocked_cloudflare": {
        "Turkish": titled(
            "Bir dakika lütfen...", "<p>Bu birkaç saniye sürebilir.</p><script>_cf_chl_opt={}</script>"
        ),
    },
    "blocked_captcha": {
        "DataDome": page(
            "shop", '<p>Please enable JS</p><script src="https://ct.captcha-delivery.com/c.js"></script>'
        ),
        "PerimeterX": page("Denied", '<div id="px-captcha"></div><p>Press and hold the button.</p>', APP),
        "Estonian, which has no phrases": titled(
            "Turvakontroll",
            f"<p>Jätkamiseks palun kinnitage allpool, et te olete päris inimene.</p><form>{CAPTCHA}</form>",
        ),
        "Chinese slider": page("安全验证", "<p>请按住滑块，拖动到最右边，完成验证后继续访问。</p>", APP),
        "Russian": titled(
            "Ой!",
            "<p>Подтвердите, что вы не робот. Нам очень жаль, но запросы с вашего устройства похожи на "
            "автоматические.</p>",
        ),
        "inside the site": in_site("Alder Supply", f"<h1>Please verify you are a human</h1>{CAPTCHA}"),
    },
    "blocked_bot": {
        "Anubis": titled(
            "Oh noes", f'{STORY}<script id="anubis_challenge" type="application/json">{{}}</script>'
        ),
        "AWS": page("", "<script>window.gokuProps={}</script>"),
        "unknown vendor": titled(
            "Hold on",
            "<p>We are checking your browser before you go on to the site. It takes a few seconds.</p>",
            APP,
        ),
        "Swahili, which has no phrases": titled(
            "Ombi limezuiwa",
            "<p>Mfumo wetu wa usalama umezuia ombi lako. Wasiliana na msimamizi.</p><p>IP: 203.0.113.9</p>"
            "<p>ID: 7f3a9c01d2e84b55</p>",
        ),
        "Korean": titled(
            "접근 차단", "<p>비정상적인 접근이 감지되어 서비스 이용이 일시적으로 제한되었습니다.</p>"
        ),
        "unknown wording": titled(
            "Hmm, that looked odd",
            "<p>Something about your visit set off our protection against automated traffic. If you use a "
            "VPN or proxy, turn it off and reload.</p>",
            NOINDEX,
        ),
        "by country": titled(
            "Sorry", "<p>This website is not available in your country for legal reasons.</p>"
        ),
    },
    "cookie_wall": {
        "only a dialog": page("Daily Post", f'<div role="dialog">{BANNER}</div>'),
        "only a long dialog": page("Daily Post", f'<div role="dialog">{BANNER * 30}</div>', APP),
        "unmarked": titled("Welcome to the Daily Post", BANNER * 3),
        "cookies are off": titled("Cookies disabled", "<p>Please enable cookies, then reload.</p>"),
        "age gate": page("Brewery", "<h1>Are you over 21?</h1><button>Yes</button><button>No</button>"),
        "Dutch": titled(
            "Welkom",
            "<p>Wij en onze partners gebruiken cookies om advertenties te "
            "tonen. Geef toestemming om verder te "
            'gaan.</p><a href="/ok">Akkoord</a>',
        ),
        "Latvian, which has no phrases": page(
            "Ziņas",
            "<p>Mēs izmantojam sīkdatnes (cookies), lai rādītu saturu un skaitītu apmeklējumus.</p>"
            "<button>Piekrītu</button><button>Iestatījumi</button>",
        ),
    },
    "login_required": {
        "inside the site": in_site("Sign in | Alder", f"<h1>Sign in</h1>{PASSWORD.format('Sign in')}"),
        "address first": titled(
            "Sign in to Alder", '<form><input type="email"><button>Next</button></form>', APP
        ),
        "Georgian, which has no phrases": titled("შესვლა", PASSWORD.format("შესვლა")),
        "forum": in_site("Angler's forum", "<p>Sie müssen angemeldet sein, um dieses Thema zu lesen.</p>"),
        "only providers": page("Alder", '<h1>Welcome</h1><a href="/sso">Continue with Google</a>'),
        "in a dialog": page(
            "Alder", f'<div role="dialog">{PASSWORD.format("Log in")}<h2>Log in to see more</h2></div>'
        ),
        "Arabic": titled("تسجيل الدخول", PASSWORD.format("دخول"), APP),
    },
    "soft_404": {
        "inside the site": in_site(
            "Alder", "<h1>Oops!</h1><p>We couldn’t find the page you were looking for.</p>"
        ),
        "with teasers": in_site(
            "Page not found | Alder",
            f"<h1>Page not found</h1><p>Try one of these.</p><h2>Popular</h2>{STORY}",
        ),
        "Icelandic, which has no phrases": titled(
            "404", "<p>Því miður fannst síðan ekki á vefnum okkar.</p>"
        ),
        "Japanese": in_site("ショップ", "<h1>お探しのページは見つかりませんでした</h1><p>トップへ戻る</p>"),
        "Vietnamese": titled("Không tìm thấy trang", "<p>Vui lòng quay lại trang chủ.</p>"),
        "one picture": page("Loja", '<img src="/e.png" alt="Desculpe! Algo deu errado.">'),
        "origin down behind Cloudflare": page(
            "a.example | 522: Timed out", '<div id="cf-wrapper">Timed out</div>'
        ),
        "database down": titled("Error establishing a database connection", ""),
    },
    "parked_domain": {
        "for sale": titled("alder.example", "<p>This domain is for sale. Make an offer today.</p>"),
        "German host": titled("Willkommen", "<p>Hier entsteht in Kürze eine neue Internetpräsenz.</p>"),
        "long stock page": page(
            "Apache2 Debian Default Page: It works", f"{STORY * 2}<pre>/etc/apache2</pre>"
        ),
        "server default": titled("It works!", ""),
    },
    "paywall_soft_with_partial": {
        "by notice": titled("Tide pools", f"{STORY}<p>Subscribe to continue reading.</p>"),
        "under a badge": titled(
            "Tide pools", f"<p>Member-only story</p>{STORY}<p>Create an account to read on.</p>"
        ),
        "by metadata": titled("Tide pools", STORY, NOT_FREE),
        "paid part left out": titled(
            "Tide pools", STORY * 2, NOT_FREE.replace("}", ',"cssSelector":".paid"}')
        ),
        "Lithuanian offer": titled(
            "Tide pools",
            f'{STORY}<div class="article-paywall">Tik prenumeratoriams <a href="/p">Pirkti</a></div>',
        ),
        "long, and cut by the vendor": titled(
            "Tide pools", f'{STORY * 10}<aside class="gh-post-upgrade-cta"><a href="/join">Join</a></aside>'
        ),
        "long, and says so": titled(
            "Tide pools",
            f"{STORY * 10}<p>Il vous reste 62% de cet article à lire. La suite est réservée aux abonnés.</p>",
            NOT_FREE,
        ),
    },
    "paywall_hard": {
        "no teaser": titled("Tide pools", "<p>Este contenido es exclusivo para suscriptores.</p>"),
    },
    "empty_body": {"nothing": page("", "")},
}


@cases(REAL)
def test_real_page_is_accepted_at_once(html):
    assert verdict(html) == "accepted"


@cases(SHELLS)
def test_shell_is_refused(html):
    assert verdict(html) == "js_shell"


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        pytest.param(html, reason, id=f"{reason}: {name}")
        for reason, pages in WALLS.items()
        for name, html in pages.items()
    ],
)
def test_wall_is_named_before_and_after_rendering(html, reason):
    assert verdict(html) == reason
    assert verdict(html, rendered=True) == reason


def test_content_recovered_from_data_is_the_page():
    data = json.dumps({"@type": "Article", "headline": "Tide pools", "articleBody": " ".join(PARAGRAPHS * 2)})
    html = page(
        "Tide pools", '<div id="root"></div>', f'{APP}<script type="application/ld+json">{data}</script>'
    )
    assert verdict(html) == "accepted"


def test_short_page_with_an_app_is_thin_until_rendered():
    html = titled("Tide pools", f"<p>{PARAGRAPHS[0]}</p>", APP)
    assert verdict(html) == "thin"
    assert verdict(html, rendered=True) == "accepted"


def test_few_rendered_words_are_the_page():
    assert verdict(page("Clock", '<div id="root"><p>It is noon.</p></div>', APP), rendered=True) == "accepted"


@pytest.mark.parametrize("name", ["empty root", "long nav and footer", "heading and spinner", "Japanese"])
def test_shell_that_survives_rendering_is_refused(name):
    assert verdict(SHELLS[name], rendered=True) == "js_shell"


def test_challenge_header_holds_only_until_a_browser_has_run():
    headers = {"cf-mitigated": "challenge"}
    assert verdict(REAL["tiny"], status=403, headers=headers) == "blocked_cloudflare"
    assert verdict(REAL["tiny"], headers=headers, rendered=True) == "accepted"


def test_status_strengthens_a_faint_sign():
    html = page("Alder", f"<p>Your request was blocked.</p>{STORY}")
    assert verdict(html) == "accepted"
    assert verdict(html, status=403) == "blocked_bot"


def text_verdict(text, url, content_type="text/plain"):
    result = judge(
        Snapshot(url=url, content_type=content_type, body=text.encode()),
        Document(markdown=text, kind="text", word_count=count_words(text)),
    )
    return result.reason if isinstance(result, Failure) else result


def test_wall_sent_as_text_is_refused():
    wall = "# Just a moment...\n\nEnable JavaScript and cookies to continue"
    assert text_verdict(wall, "https://example.com/news/1", "text/markdown") == "blocked_bot"
    assert text_verdict("Access denied", "https://example.com/news/1") == "blocked_bot"
    assert text_verdict(" \n", "https://example.com/a.txt") == "empty_body"


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/404.md",
        "https://example.com/messages.txt",
        "https://raw.githubusercontent.com/a/b/main/MESSAGE",
        "https://gitlab.example/a/b/-/raw/main/MESSAGE",
    ],
)
def test_file_comes_back_whatever_it_says(url):
    assert text_verdict("# 404\n\nPage not found. Verify you are human.", url) == "accepted"


PIECES = [
    "<main>",
    "</main>",
    "<h1>",
    "<a href=x>",
    "<frameset>",
    "<table>",
    "<svg>",
    "<title>",
    "<pre>",
    APP,
    "404",
    "…",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=12))
def test_any_markup_gets_a_verdict(pieces):
    assert isinstance(verdict("<html>" + "".join(pieces)), str)
