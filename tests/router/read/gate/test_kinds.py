"""Each kind of stand-in in several languages and layouts, beside the real pages that resemble it."""

import json

import pytest

from tests.support.gate import (
    APP,
    CAPTCHA,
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

LOCALES = {
    "de-de": "Deutschland",
    "fr-fr": "France",
    "en-gb": "United Kingdom",
    "ja-jp": "日本",
    "es-mx": "México",
    "it-it": "Italia",
}
COUNTRIES = (
    "<ul>" + "".join(f'<li><a href="/{code}/">{name}</a></li>' for code, name in LOCALES.items()) + "</ul>"
)
CARDS = "".join(
    f'<div class="card"><a href="/item/{n}"><h3>Oak dining table with {n} matching chairs</h3></a>'
    f"<p>Good condition, a few marks, collection only from the quay.</p><span>{n}0 €</span></div>"
    for n in range(2, 16)
)
ADVERTS = "".join(
    f'<div><a href="/click?{n}">Günstige Gartenmöbel Nummer {n} online bestellen</a>'
    "<p>Große Auswahl an Tischen und Stühlen, schnelle Lieferung und Kauf auf Rechnung.</p></div>"
    for n in range(12)
)
RECIPE = (
    "<h2>Ingredients</h2><ul>"
    + "".join(
        f"<li>{item}</li>"
        for item in [
            "200 g rolled oats",
            "120 g soft butter",
            "80 g brown sugar",
            "2 eggs",
            "1 pinch of salt",
        ]
    )
    + "</ul><h2>Method</h2><ol><li>Heat the oven to 180 degrees and line a tray.</li>"
    "<li>Cream the butter with the sugar until pale.</li><li>Beat in the eggs, then fold in the oats.</li>"
    "<li>Bake for twelve minutes, and cool on a rack.</li></ol>"
)
THREAD = "<p>Which oil do you use on a cedar deck? Mine went grey.</p><p>Tung oil, two thin coats.</p>"
ALERTS = [
    "Something went wrong. Please try again.",
    "Access denied.",
    "Page not found.",
    "Too many requests.",
]


def declaring(words):
    data = {"@type": "NewsArticle", "isAccessibleForFree": False, "wordCount": words}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


STORY_WORDS = len(" ".join(PARAGRAPHS).split())
WALLS = {
    "rate_limited": {
        "a forum's flood limit": in_site(
            "Information",
            "<p>Sorry but you cannot use search at this time. Please try again in 14 seconds.</p>",
        ),
        "French, too fast": in_site(
            "Boutique", "<h1>Doucement</h1><p>Vous naviguez trop vite. Merci de patienter une minute.</p>"
        ),
        "nginx": titled("429 Too Many Requests", "<hr><center>nginx</center>"),
        "in a site": in_site(
            "Alder", "<h1>Whoa there</h1><p>You have sent too many requests. Wait a minute.</p>"
        ),
        "at length": in_site(
            "Alder",
            "<h1>Hold on</h1><p>We have had an unusually high number of requests from your network, and have "
            "paused your access to keep the site fast for everyone.</p><p>Please wait a few minutes. If this "
            "goes on, write to our support team and quote the time of your visit.</p>",
        ),
        "too fast": titled("Slow down", "<p>You are browsing too fast. Try again in 30 seconds.</p>"),
        "German": titled("Zu viele Anfragen", "<p>Bitte versuchen Sie es in einigen Minuten erneut.</p>"),
        "French": page("Boutique", "<p>Vous avez effectué trop de requêtes. Réessayez plus tard.</p>"),
        "Russian, with an address": titled(
            "Доступ ограничен",
            "<p>С вашего адреса поступает слишком много запросов.</p><p>IP: 203.0.113.9</p>",
        ),
        "Polish": titled("Zbyt wiele żądań", "<p>Spróbuj ponownie za chwilę.</p>", APP),
        "Chinese": page("提示", "<p>您的请求过于频繁，请稍后再试。</p>"),
        "Japanese": titled("リクエストが多すぎます", "<p>しばらくしてからお試しください。</p>"),
        "Cloudflare": page(
            "Access denied", '<div id="cf-wrapper"><h1>Error 1015</h1><h2>Slow down</h2></div>'
        ),
    },
    "blocked_captcha": {
        "a picture that a script draws, in any words": titled(
            "Ještě moment",
            '<p>Pro pokračování opište prosím znaky, které vidíte níže.</p><form method="post">'
            '<img src="/k.php?r=1"><input name="k"><button>Odeslat</button></form>',
        ),
        "Russian picture": titled(
            "Проверка",
            '<p>Введите символы, изображённые на рисунке.</p><form><img src="/i.php?7">'
            '<input name="kod"><button>Отправить</button></form>',
        ),
        "Russian, in a site": in_site(
            "Магазин",
            "<h2>Подозрительная активность</h2><p>Пожалуйста, пройдите проверку.</p>"
            '<form><img src="/kcaptcha/"><input name="keystring"><input type="submit" value="Далее"></form>',
        ),
        "Georgian picture, which has no phrases": titled(
            "შემოწმება", '<form><img src="/captcha.png"><input name="a"><button>კარგი</button></form>'
        ),
        "a limit with a way through": titled("Too many requests", f"<p>Solve this to go on.</p>{CAPTCHA}"),
    },
    "cookie_wall": {
        "country": titled(
            "Choose your country", f"<p>Prices and delivery depend on where you live.</p>{COUNTRIES}"
        ),
        "greeting first": page(
            "Alder",
            f"<h1>Welcome to Alder</h1><p>Please select your region to continue.</p>{COUNTRIES}",
            APP,
        ),
        "German list": page(
            "Alder",
            "<h2>Bitte wählen Sie Ihr Land</h2><form><select><option>Schweiz<option>Österreich</select>"
            "<button>Weiter</button></form>",
        ),
        "Japanese": titled("国または地域を選択してください", COUNTRIES),
        "Lithuanian, which has no phrases": titled("Sveiki atvykę", COUNTRIES),
        "buttons": page(
            "Alder", "<h1>Where are you shopping from?</h1><button>Canada</button><button>Mexico</button>"
        ),
    },
    "soft_404": {
        "an article joined to its noun": in_site(
            "Maison", f"<h1>Oups</h1><p>L’annonce a été retirée par son auteur.</p>{CARDS}"
        ),
        "one line under the listing's name": in_site(
            "Bici da corsa",
            f"<h1>Bici da corsa</h1><p>L’annuncio è stato rimosso dall’inserzionista.</p>{CARDS}",
        ),
        "listing over similar ones": in_site(
            "Pine wardrobe | Market",
            f"<h1>Pine wardrobe</h1><p>This listing is no longer available.</p><h2>Similar items</h2>{CARDS}",
        ),
        "German advert": in_site(
            "Markt", f"<h1>Diese Anzeige wurde gelöscht</h1><h2>Das könnte Sie auch interessieren</h2>{CARDS}"
        ),
        "French, with no heading over the rest": in_site(
            "Annonces", f"<h1>Cette annonce n’est plus disponible</h1>{CARDS}"
        ),
        "Russian": in_site(
            "Доска", f"<h1>Шкаф</h1><p>Объявление снято с публикации.</p><h2>Ещё шкафы</h2>{CARDS}"
        ),
        "job": in_site("Deckhand | Jobs", "<h1>Deckhand</h1><p>Sorry, this position has been filled.</p>"),
        "Spanish": in_site("Pisos", "<h1>Lo sentimos</h1><p>El anuncio que buscas ya no está publicado.</p>"),
        "by the seller": in_site(
            "Market", f"<div role='alert'>The seller has removed this item.</div><h2>Keep looking</h2>{CARDS}"
        ),
        "very many suggestions": in_site(
            "Market", f"<h1>This ad has expired</h1><h2>Similar ads</h2>{CARDS * 4}"
        ),
        "Latvian, named in its markup": page(
            "Veikals", '<div class="not-found"><h1>Šeit nekā nav</h1></div>'
        ),
        "a status and its name": titled("500 Internal Server Error", "<hr>server/1.2"),
        "Estonian, signed with its status": titled(
            "Teenus on maas",
            f"<p>{'Server ei saa praegu päringut töödelda, proovige hiljem. ' * 4}</p><h2>Error 503</h2>",
        ),
        "under the headings of menus": page(
            "faro",
            '<h3>Usuario</h3><a href="/a">Yo</a><h3>Sitio</h3><a href="/b">Mapa</a>'
            "<h1>El tema no existe</h1>"
            f"<p>{'Puedes escribirlo tú con el botón que hay a la derecha. ' * 4}</p>",
        ),
        "Latvian, with its status in brackets": titled(
            "Servera kļūme (500)", "<p>Mēs to drīz salabosim.</p>"
        ),
        "Welsh, after the protocol's name": titled("Statws HTTP 404 – Heb ei ganfod", "<p>Dim byd yma.</p>"),
        "Polish maintenance": titled("Przerwa techniczna", "<p>Wracamy o godzinie szóstej rano.</p>"),
        "a wiki's missing page": page(
            "Bāka", '<h1>Bāka</h1><div class="noarticletext">Šajā lapā šobrīd nav nekāda teksta.</div>'
        ).replace("<body>", '<body class="action-view">'),
    },
    "login_required": {
        "that needs cookies": titled(
            "Permission denied",
            f"<p>Please enable cookies, since cookies are required.</p>{PASSWORD.format('Go')}",
        ),
        "Czech": titled("Vyžadováno přihlášení", "<p>Pro zobrazení se musíte přihlásit.</p>"),
        "a status and its name": titled("401 Authorization Required", ""),
        "to read and to reply": in_site(
            "Forum", "<p>You must be logged in to view this topic and reply.</p>"
        ),
    },
    "parked_domain": {
        "could be yours": titled("jardines.example", f"<p>¡Este dominio podría ser tuyo!</p>{ADVERTS}"),
        "German adverts": titled(
            "gartenwelt.example",
            f"<h2>Gesponserte Links</h2>{ADVERTS}<footer>Diese Domain steht zum Verkauf.</footer>",
        ),
        "German, with no offer": page(
            "gartenwelt.example - Ihre beste Informationsquelle",
            f"<h1>gartenwelt.example</h1><h2>Verwandte Suchanfragen</h2>{ADVERTS}",
        ),
        "an offer in a link": titled("jardin.example", f'<a href="/buy">Acheter ce domaine</a>{ADVERTS}'),
        "under another title": page(
            "Willkommen", f"<p>Diese Domain kann gekauft werden!</p><h2>Gesponserte Anzeigen</h2>{ADVERTS}"
        ),
    },
    "empty_body": {
        "a blank page": titled(
            "Tides", '<p>From the harbour wiki, which all may edit</p><div class="mw-parser-output"></div>'
        ),
    },
    "paywall_soft_with_partial": {
        "far short of its length": titled("Tide pools", STORY, declaring(STORY_WORDS * 4)),
        "over the offer's own list": titled(
            "Tide pools",
            f"<p>{PARAGRAPHS[0]}</p><p>Subscribe to continue reading.</p><ul>"
            + "<li>Unlimited access to all of our journalism, on any device</li>" * 6
            + "</ul>",
        ),
        "over related stories": titled(
            "Tide pools",
            f"<p>{PARAGRAPHS[0]}</p><p>Subscribe to continue reading.</p><h2>Elsewhere</h2>{CARDS}",
        ),
    },
}

REAL = {
    "news of a removal, over other stories": in_site(
        "Club takes clip down",
        "<h1>Club takes clip down</h1><p>The video was removed after complaints from the parents of two "
        f"players, and the club has said that it will write to them this week.</p>{CARDS}",
    ),
    "recipe under a notice": titled(
        "Oat biscuits", f"<p>Subscribe to unlock all of our recipes.</p>{RECIPE}"
    ),
    "recipe with the notice after its lead": titled(
        "Oat biscuits", f"<p>{PARAGRAPHS[0]}</p><div>Weiterlesen mit Küche Plus</div>{RECIPE}"
    ),
    "recipe under a paywall's box": titled(
        "Oat biscuits",
        f'<div class="paywall-banner">Enjoying this? <a href="/join">Join us</a></div>{RECIPE}',
    ),
    "article of its declared length": titled("Tide pools", STORY, declaring(round(STORY_WORDS * 1.08))),
    "declared length, and a notice": titled(
        "Tide pools", f"{STORY}<p>Subscribe to continue reading our stories.</p>", declaring(STORY_WORDS)
    ),
    "thread": page("Deck oil", f"<h1>Deck oil</h1>{THREAD}<p>You must be logged in to comment.</p>"),
    "thread over a form": page(
        "Forum", f"<h1>Deck oil</h1>{THREAD}<h2>Log in to reply</h2>{PASSWORD.format('Log in')}"
    ),
    "German thread": page("Forum", f"{THREAD}<p>Du musst angemeldet sein, um zu antworten.</p>"),
    "Russian thread": page("Форум", f"{THREAD}<p>Войдите, чтобы оставить комментарий.</p>"),
    "comments behind a login": titled("Deck oil", f"{THREAD}<p>Sign in to read the comments.</p>"),
    "sample alerts": titled(
        "Feedback", "".join(f'<div class="alert alert-danger">{text}</div>' for text in ALERTS)
    ),
    "sample alerts in plain boxes": titled(
        "Kit", "".join(f'<div class="x-box">{text}</div>' for text in ALERTS)
    ),
    "error messages": titled("Error messages", f"<p>{ALERTS[0]}</p><p>{ALERTS[2]}</p>"),
    "manual on limits": titled(
        "Rate limits", "<p>If you send too many requests, wait for a minute. The limit is 60.</p>"
    ),
    "manual on regions": titled(
        "Select a region",
        "<p>Pass the nearest one, since each call is then faster.</p><pre>kettle --region eu</pre>",
    ),
    "notice with a language menu": titled(
        "Closed on Monday", f"<p>The pool is closed for cleaning.</p><span>Select language</span>{COUNTRIES}"
    ),
    "note under a language menu": page(
        "Coats", f"{COUNTRIES}<p>Lost coats are kept in the ticket office for a month.</p>"
    ),
    "links beside a language menu": page(
        "Talks", f"{COUNTRIES}<main><a href='/s'>Send us a talk for the spring meeting</a></main>"
    ),
    "article on choosing a language": titled("Choose your first language", STORY * 2),
    "news of a removal": titled(
        "Video removed after complaints", f"<p>The video was removed on Friday.</p>{STORY}"
    ),
    "sold item with its description": titled(
        "Pine wardrobe", f"<p>This item is no longer available.</p>{STORY * 2}<h2>Similar items</h2>{CARDS}"
    ),
    "note signed with an address": titled(
        "Tickets", "<p>Sold on board.</p><p>Last changed by 203.0.113.9</p>", NOINDEX
    ),
    "manual with one status": titled(
        "Troubles",
        f"<p>{PARAGRAPHS[1]}</p><h2>Error 503</h2><p>The kettle is cooling, so give it a minute or two.</p>",
    ),
    "recipe over an offer of others": titled(
        "Oat biscuits", f"{RECIPE}<p>Subscribe to unlock more recipes.</p>"
    ),
    "results of an event": titled(
        "Regatta", "<p>The event has ended. Skiff 4 won by two lengths, in heavy rain.</p>"
    ),
    "rule about access": titled("Opening hours", "<p>Vehicle access is forbidden after ten.</p>"),
    "language courses": titled(
        "Courses", "<p>Choose a language and start today.</p><p>French is on Mondays.</p>"
    ),
    "a count in a heading": page("Boats", "<h1>Boats (404)</h1><p>Skiffs, yawls and punts.</p>"),
    "list of items": titled("Tables", CARDS),
    "site named for its domain": titled("alder.example", f"{STORY}<h2>Related links</h2>{CARDS}"),
    "links of a small site": titled("alder.example", f"<p>Notes on boats.</p><h2>Related links</h2>{CARDS}"),
    "parcel form with a captcha": titled(
        "Track a parcel", '<form><input name="number"><img src="/captcha.png"><input name="captcha"></form>'
    ),
    "marked as paid, and long": titled("Tide pools", STORY * 6, NOT_FREE),
}


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        pytest.param(html, reason, id=f"{reason}: {name}")
        for reason, pages in WALLS.items()
        for name, html in pages.items()
    ],
)
def test_stand_in_is_named(html, reason):
    assert verdict(html) == reason


@cases(REAL)
def test_page_that_resembles_one_is_read(html):
    assert verdict(html) == "accepted"


def test_short_table_of_links_is_no_shell():
    rows = (
        '<tr><th>Author</th><th>Message</th></tr><tr><td><a href="/k">keeper</a></td><td>Add times</td></tr>'
    )
    html = page("Commits", f"<noscript>Works best with JavaScript.</noscript><table>{rows}</table>", APP)
    assert verdict(html) == "thin"
