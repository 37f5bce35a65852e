"""Walls and small real pages inside a site's frame of banners and offers. A model wrote them."""

import pytest

from tests.support.gate import APP, PASSWORD, STORY, cases, page, titled, verdict

OFFERS = (
    "<div><p>Spring has come to the nursery, and all fruit trees are a fifth cheaper until May.</p>"
    "<p>Our vans deliver across the county on Tuesdays and Fridays, free above forty pounds.</p>"
    "<p>The tea room by the glasshouse serves soup, scones and cake from ten until four.</p>"
    "<p>Members of the garden club get a packet of seeds with every order this season.</p></div>"
)
MISSING = "<h1>Puslapis nerastas</h1><p>Tokio puslapio nėra.</p>"
YEARS = "<ul><li><a href='/2023'>2023</a></li><li><a href='/2024'>2024</a></li></ul>"


@cases(
    {
        "main": page("Alder", f"{OFFERS}<main>{MISSING}</main>"),
        "box under the headline": page("Alder", f"{OFFERS * 2}<div>{MISSING}</div>"),
    }
)
def test_a_wall_among_a_sites_offers_is_refused(html):
    assert verdict(html) == "soft_404"


@cases(
    {
        "title of a text outside": page(
            "Puslapis nerastas", f"<main><h2>Alder</h2><p>A nursery.</p></main>{OFFERS}"
        ),
        "long text outside": page("Alder", f"<main>{MISSING}</main>{STORY * 3}"),
        "layout named after its dialog": titled("Alder", f"<div class='page with-cookie-bar'>{OFFERS}</div>"),
    }
)
def test_a_text_beside_a_notice_is_read(html):
    assert verdict(html) == "accepted"


@cases(
    {
        "under its title": titled("Archive", YEARS, APP),
        "in the mount point": page("Archive", f"<main><h1>Archive</h1>{YEARS}</main>", APP),
    }
)
def test_a_tiny_index_is_no_shell(html):
    assert verdict(html) == "thin"


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("Cafe - Alder", "{box}<h2>Cafe</h2>{hours}", "accepted"),
        ("Cafe - Alder", "{box}<a href='/cafe'>Cafe</a>{hours}", "accepted"),
        ("Cafe - Alder", "<div><h1>Cafe</h1>{hours}</div><div>{box}</div>", "accepted"),
        ("Staff - Alder", "<h2>Staff</h2>{box}", "login_required"),
        ("Login - Alder", "{box}<h2>Login help</h2>{hours}", "login_required"),
    ],
)
def test_a_login_box_apart_from_the_text_belongs_to_the_site(title, body, expected):
    hours = "<p>The tea room opens with the first bus and shuts at four.</p>"
    assert verdict(page(title, body.format(box=PASSWORD.format("Login"), hours=hours))) == expected


def test_a_login_form_in_the_main_box_outweighs_its_explanation():
    why = "<p>Paskyra reikalinga tik pranešėjams, o programą gali skaityti visi lankytojai.</p>"
    body = f"<a href='/'>Alder</a><main><h2>Sveiki</h2>{why * 5}{PASSWORD.format('Toliau')}</main>"
    assert verdict(page("Alder", body)) == "login_required"


@pytest.mark.parametrize(("picture", "expected"), [("ferry.jpg", "thin"), ("logo.png", "js_shell")])
def test_a_heading_over_a_picture_is_a_page(picture, expected):
    assert verdict(titled("At dawn", f"<img src='/{picture}'>", APP)) == expected


@pytest.mark.parametrize(
    "offer",
    [
        "Join now to finish this story.",
        "Sie möchten gerne weiterlesen?",
        "Vil du lese videre? Bli abonnent i dag.",
        "Aby czytać dalej, wykup prenumeratę.",
        "Чтобы дочитать статью, оформите подписку.",
    ],
)
def test_a_teaser_over_an_offer_to_read_on_is_refused(offer):
    teaser = "<p>The town voted on Monday to sell the ferry, which has crossed the sound since 1962, and</p>"
    assert verdict(titled("Ferry to be sold", f"{teaser}<p>{offer}</p>")).startswith("paywall")


def test_a_name_for_sale_is_parked():
    assert verdict(page("alder.example", "<h1>This premium name can be yours</h1>")) == "parked_domain"
