"""Short pages in languages and words that phrases.toml lacks. A model wrote them."""
# ruff: noqa: E501

import pytest

from tests.support.gate import NOINDEX, cases, in_site, page, titled, verdict
from tests.support.stack import read

HOME = '<a href="/">Alder</a>'
LAMP = (
    "<p>Švyturio prižiūrėtojas vakar vakare užgesino lempą ir išplaukė žvejoti į jūrą kartu su savo katinu. "
    "Bangos buvo aukštos, vėjas pūtė iš vakarų, o žuvėdros sukosi virš seno medinio molo. "
    "Ryte jis parplaukė su pilnu kibiru strimelių ir nuėjo miegoti į palėpę.</p>"
)


def notice(heading, text="", head=""):
    return in_site("Alder", f"<h1>{heading}</h1><p>{text}</p>{HOME}", head)


WALLS = {
    "soft_404": {
        "Lithuanian": notice("Puslapis nerastas", "Atsiprašome, tokio puslapio nėra arba jis buvo pašalintas."),
        "Latvian": notice("Lapa nav atrasta", "Diemžēl pieprasītā lapa nepastāv. Atgriezieties sākumlapā."),
        "Estonian": notice("Lehte ei leitud", "Kontrollige aadressi või minge tagasi avalehele."),
        "Slovene": notice("Strani ni mogoče najti", "Morda je bila premaknjena ali izbrisana."),
        "Basque": notice("Ez da orria aurkitu", "Eskatutako orria ez da existitzen."),
        "Welsh": notice("Heb ganfod y dudalen", "Nid yw'r dudalen hon yn bodoli."),
        "Georgian": notice("გვერდი ვერ მოიძებნა", "მოთხოვნილი გვერდი არ არსებობს."),
        "Armenian": notice("Էջը չի գտնվել", "Այսպիսի էջ գոյություն չունի։"),
        "Tamil": notice("பக்கம் கிடைக்கவில்லை"),
        "Bengali": notice("পাতাটি খুঁজে পাওয়া যায়নি", "অনুগ্রহ করে ঠিকানাটি পরীক্ষা করুন।"),
        "Albanian": notice("Faqja nuk u gjet", "Na vjen keq, kjo faqe nuk ekziston."),
        "Swahili": notice("Ukurasa haukupatikana", "Samahani, ukurasa huu haupo."),
        "Afrikaans": notice("Bladsy nie gevind nie", "Die bladsy wat jy soek, bestaan nie."),
        "Catalan outage": notice("S'ha produït un error", "Torneu-ho a provar d'aquí a uns minuts."),
        "Romanian maintenance": notice("Lucrări de mentenanță", "Magazinul este momentan indisponibil. Reveniți mai târziu."),
        "Hungarian maintenance": notice("Karbantartás", "Weboldalunk jelenleg nem érhető el. Kérjük, látogasson vissza később."),
        "Vietnamese maintenance": notice("Hệ thống đang bảo trì", "Vui lòng quay lại sau ít phút."),
        "no heading": page("Alder", "<p>Ovu stranicu nije moguće pronaći.</p>"),
        "whimsical": notice("Síða fannst ekki", "Kötturinn okkar hefur líklega borðað hana í morgunmat með mjólk.", NOINDEX),
        "number in large type": page("503 - Ceapach", "<p>503</p><p>Tha am frithealaiche na chadal an-dràsta, agus dùisgidh e nuair a bhios e deiseil.</p>"),
        "in the header": page("Alder", "<header><h2>Sorry, we could not find that page.</h2></header><main><a href='/'>Go back to the home page</a></main>"),
        "in the header, loosely": page("Alder", "<header><h2>Sorry, we were unable to find the page you've asked for.</h2></header><main><a href='/'>The best thing to do is to get back to the main page.</a></main>"),
        "wordy, and unlisted": page("Puslapis nerastas", f"<h1>Puslapis nerastas</h1>{LAMP}", NOINDEX),
        "with a trace's id": page("Alder", "<p>Ovu stranicu nije moguće pronaći.</p><p>Naš mačak spava na poslužitelju cijeli dan, baš kao jučer.</p><p>Oprostite.</p><pre>7f3a9c01be</pre>"),
        "rare status": page("", "<h1>408 Request Time-out</h1><p>The client did not finish its request in time.</p>"),
        "under the site's name": notice("Puslapis nerastas", "Mūsų katinas vakar nusinešė paskutinį šio lapo egzempliorių kažkur į sodą už namo."),
        "among the site's headings": page("Alder", "<h2>Garden furniture and tools</h2><h2>Seeds, bulbs and young plants</h2><h2>Sheds, fences and gates</h2><p>Ovu stranicu nije moguće pronaći.</p>"),
        "headed as empty": notice("Geen resultaten gevonden", "Ovu stranicu nije moguće pronaći."),
    },
    "cookie_wall": {
        "age in Polish": notice("Czy masz ukończone 18 lat?", "Nasz browar warzy piwo od trzech pokoleń.</p><p><button>Tak</button><br><button>Nie</button>"),
        "cookies in Dutch": notice("Alder", "Het lijkt erop dat cookies zijn uitgeschakeld in uw browser. Pas de instellingen aan en probeer het opnieuw."),
        "age in Swedish": page("Bryggeriet", "<h1>Har du fyllt 20 år?</h1><div><button>Ja</button></div><div><button>Nej</button></div>"),
    },
    "rate_limited": {
        "Lithuanian": notice("Lėčiau", "Iš jūsų adreso gauta per daug užklausų. Bandykite vėliau."),
        "Croatian": notice("Pričekajte", "Poslali ste previše zahtjeva u kratkom vremenu. Pokušajte ponovno kasnije."),
        "Estonian": notice("Liiga palju katseid", "Palun proovige mõne minuti pärast uuesti."),
        "an API's viewer": page("Ferries", "<h1>Ferries</h1><pre>HTTP 429 Too Many Requests\nAllow: GET</pre>"),
    },
    "login_required": {
        "Lithuanian": notice("Reikia prisijungti", "Norėdami matyti šį puslapį, turite prisijungti."),
        "Slovene": notice("Potrebna je prijava", "Za ogled te strani se morate prijaviti."),
        "Bulgarian": notice("Само за членове", "Трябва да влезете в профила си, за да видите тази страница."),
    },
    "blocked_bot": {
        "Latvian": notice("Piekļuve liegta", "Jums nav tiesību skatīt šo lapu."),
        "Serbian": notice("Приступ је одбијен", "Ваша ИП адреса је блокирана."),
        "region": notice("Alder TV", "Ta treść nie jest dostępna w Twoim kraju."),
        "status in the title alone": page("403 Filtered", "<h1>Filtered</h1><p>The address that was asked for is on a list kept by this proxy.</p>"),
        "Persian": notice("اجازه ندارید", "شما اجازهٔ دسترسی به این صفحه را ندارید."),
    },
    "blocked_captcha": {
        "Lithuanian": notice("Saugumo patikra", "Prieš tęsdami patvirtinkite, kad nesate robotas."),
        "Croatian": notice("Sigurnosna provjera", "Dokažite da niste robot kako biste nastavili."),
    },
    "empty_body": {
        "English": titled("Freight", "<p>There are no topics in this forum.</p>"),
        "Dutch": titled("Vracht", "<p>Geen resultaten gevonden.</p>"),
    },
}  # fmt: skip
BYLINE = "<p>keeper, 2 March 2026 11:03</p>"
TIDES = "<p>The tide widget polls every second, and the provider complained. Let us cache it.</p>"
REAL = {
    "thread": titled("404 not found", f"{BYLINE}<p>Can you look at the timetable link in the footer? It lacks a slash since Tuesday.</p><a href='/r'>Reply</a>"),
    "issue": page("Access denied · Issue #12", "<h1>Access denied</h1><p>Our deckhands see this when they open the rota on the office laptop.</p>"),
    "Lithuanian thread": titled("Puslapis nerastas", f"{BYLINE}<p>Nuoroda į žiemos tvarkaraštį nuo vakar veda kitur, nes pakeitėme failo pavadinimą.</p>"),
    "badge after the title": page("Login required", "<h1>Login required <small>draft</small></h1><p>Should the freight prices be public? Two hauliers rang this week to ask for them.</p>"),
    "trail for a headline": page("Too many requests", f"<div>Harbour / Too many requests</div>{TIDES}"),
    "no heading of its own": page("Too many requests - Harbour", TIDES),
    "dated, under a link": page("Too many requests - Harbour", f"<article><h2><a href='/p'>Too many requests</a></h2>{TIDES}<a href='/t'>tides</a> <time>May</time></article>"),
    "dated by a microformat": page("Too many requests", f"<article><h1><a href='/p'>Too many requests</a></h1><abbr class='published'>17 May</abbr>{TIDES}</article><a href='/f'>Feed</a>"),
    "cookies as an aside": titled("Skiff", "<p>Built in oak at the north yard in 1962, and rigged again with tan sails last spring.</p><p>Kakor är avstängda i webbläsaren.</p>"),
    "few long words": titled("Puslapis nerastas", "<p>Nuoroda į žiemos tvarkaraštį nuo vakar nebeveikia, nes pakeitėme failo pavadinimą.</p>"),
    "name under the title": titled("Too many requests", f"<div><a href='/u'>keeper</a></div><div>3 days</div>{TIDES}"),
    "age with no way to answer": titled("Czy masz 18 lat?", "<p>Głosuj w niedzielę.</p>"),
    "height, not age": titled("Crane hire", "<p>You must be 18 metres from the quay.</p><a href='/b'>Book</a>"),
    "list of threads": titled("Help", "<ul><li><a href='/1'>The page could not be found</a><li><a href='/2'>You do not have permission to view this</a></ul>"),
    "no comments": titled("Skiff", "<p>Built in oak, 1962.</p><p>No comments yet.</p>"),
    "no events": titled("Town hall", "<p>Open from nine to five on weekdays.</p><p>There are no events to display.</p>"),
    "sold out": titled("Oak table", "<p>Solid oak, seats six.</p><p>€420</p><p>Currently not available</p>"),
    "lost dog": titled("Dog still not found", "<p>Rex ran off near the harbour on Friday and wears a red collar.</p>"),
    "Latvian closure": titled("Bibliotēka slēgta", "<p>Pirmdien bibliotēka būs slēgta remonta dēļ.</p>"),
    "Estonian hours": titled("Lahtiolekuajad", "<p>Oleme avatud iga päev üheksast viieni.</p>"),
    "Swedish road": titled("Vägen är avstängd", "<p>Bron repareras till och med fredag.</p>"),
    "Polish water": titled("Brak wody", "<p>We wtorek od ósmej do dwunastej nie będzie wody.</p>"),
    "Turkish ferry": titled("Seferler iptal", "<p>Fırtına nedeniyle bugün vapur seferi yapılamıyor.</p>"),
    "Korean holiday": titled("휴무 안내", "<p>추석 연휴에는 영업하지 않습니다.</p>"),
    "Hindi notice": titled("सूचना", "<p>कल विद्यालय बंद रहेगा।</p>"),
    "status page": titled("Status", "<p>All systems operational.</p><p>No incidents reported today.</p>"),
    "definition": titled("Errata", "<p>A list of errors found in a book after printing.</p>"),
    "thanks": titled("Děkujeme", "<p>Vaše zpráva byla odeslána.</p>"),
    "aphorism": page("Quote", "<p>Not all those who wander are lost.</p>"),
}  # fmt: skip


@pytest.mark.parametrize(
    ("reason", "html"),
    [
        pytest.param(reason, html, id=f"{reason}: {name}")
        for reason in WALLS
        for name, html in WALLS[reason].items()
    ],
)
def test_a_page_with_nothing_but_a_walls_message_is_refused(reason, html):
    assert verdict(html) == reason


@cases(REAL)
def test_a_short_real_page_is_read(html):
    assert verdict(html) == "accepted"


async def test_a_text_under_a_walls_title_is_read_with_a_warning_unless_someone_posted_it(stack, site):
    unsigned, signed = [
        await read(stack, site.serve(f"/{len(byline)}", titled("Too many requests", byline + TIDES)))
        for byline in ("", BYLINE)
    ]
    assert "tide widget" in unsigned.markdown
    assert "in place of the page" in unsigned.warnings[0]
    assert (signed.error, signed.warnings) == (None, [])
