"""What the programs' real pages say. A model wrote these."""
# ruff: noqa: E501

NOTE = "The ferry leaves the north quay at nine and at three. Tickets are sold on board, by card only."
ARTICLE = (
    f"{NOTE}\n\nThe crossing takes forty minutes in calm water, and up to an hour against the tide. Cars "
    "must be at the ramp a quarter of an hour early, and bicycles travel free on the open deck.\n\nIn winter "
    "the afternoon boat runs only on weekdays. The harbour office posts any change on the evening before."
)
# Short posts that sound like walls, as a title and a text.
REPORTS = [
    ("404 not found", "Since the upgrade on Tuesday the timetable link in the footer goes nowhere. It lacks a slash."),
    ("Access denied", "Our deckhands see this when they open the rota on the office laptop. Phones work fine."),
    ("Too many requests", "The tide widget polls every second, and the provider complained. Let us cache it."),
    ("Seite nicht gefunden", "Der Link zum Winterfahrplan führt seit gestern ins Leere. Kann das jemand richten?"),
    ("Ошибка при входе", "После смены пароля касса не пускает меня с планшета, а с компьютера всё работает."),
    ("Maintenance du ponton", "Le ponton nord sera fermé lundi matin. Le bac partira du quai sud à neuf heures."),
    ("Puslapis nerastas", "Nuoroda į žiemos tvarkaraštį nuo vakar nebeveikia, nes pakeitėme failo pavadinimą."),
    ("ログインできません", "昨日から切符売り場の端末だけログインに失敗します。事務所のパソコンでは問題ありません。"),
]  # fmt: skip
HELD_OUT_REPORTS = [
    ("Page not found", "The printed leaflet gives an old address for the fares. Could we add a redirect for it?"),
    ("500 Internal Server Error", "Booking a trailer longer than nine metres crashes the form. Eight is fine."),
    ("Login required", "Should the freight prices be public? Two hauliers rang this week to ask for them."),
    ("Acceso denegado", "Los marineros nuevos no pueden abrir el cuadrante de turnos desde el lunes pasado."),
    ("Az oldal nem található", "A téli menetrend hivatkozása tegnap óta rossz helyre mutat, javítsuk ki péntekig."),
    ("Onderhoud aan de steiger", "De noordelijke steiger is maandag dicht. De pont vertrekt dan van de zuidkade."),
    ("Сторінку не знайдено", "Посилання на зимовий розклад з учора веде не туди, бо ми перейменували файл."),
    ("服务器错误", "昨天下午售票系统在打印月票时崩溃了两次，重启以后恢复正常，日志已经发给供应商。"),
]  # fmt: skip
# Ordinary posts, from a line to a page.
POSTS = [
    ("Crossing times", ARTICLE),
    ("Tickets", NOTE),
    ("Dogs on board", "Dogs travel free if they stay on a lead. There is a water bowl by the stairs."),
    ("Neue Rampe am Südkai", "Die neue Rampe ist seit Montag in Betrieb. Sie trägt zwölf Tonnen und lässt sich auch bei Niedrigwasser befahren.\n\nRadfahrer benutzen weiterhin den Steg links vom Kassenhaus."),
    ("Зимнее расписание", "С первого ноября паром ходит дважды в день, в девять и в три. По воскресеньям есть ещё вечерний рейс."),
    ("夏の臨時便", "七月と八月は毎日午後六時に臨時便を運航します。自転車は無料で、予約は要りません。"),
]  # fmt: skip
HELD_OUT_POSTS = [
    ("Fares for the coming season", "A single crossing costs four pounds on foot and eleven with a car. Children under five go free, and a book of ten tickets saves a fifth.\n\nIslanders keep their old rate until April. Bring a bill with your address to the office, and we will print a card while you wait.\n\nHauliers are charged by the metre. Anything longer than nine metres has to be booked two days ahead, since it takes the whole centre lane."),
    ("Cafe hours", "The cafe on the upper deck opens with the first boat and shuts at four."),
    ("Print the tide on the boarding pass", "Passengers keep asking how steep the ramp will be. We already have the tide table, so one more line would do."),
    ("Nouveau moteur", "Le bac a reçu son moteur électrique en mars. La traversée dure cinq minutes de moins, et on s'entend enfin parler sur le pont."),
    ("Bicicletas", "Hay sitio para veinte bicicletas en la cubierta de proa. Los tándems pagan como una moto."),
    ("Parking przy przystani", "Parking ma sześćdziesiąt miejsc i jest bezpłatny przez pierwsze dwie godziny. Autokary stają przy magazynie."),
    ("码头新售票厅", "新售票厅位于北码头入口右侧，每天早上七点开门，可以刷卡，也可以用现金。"),
]  # fmt: skip
LATE_POSTS = [
    ("Dredging the channel", "The dredger arrives on the ninth and stays for three weeks. It will lift about forty thousand tonnes of silt from the inner channel.\n\nBoats drawing more than two metres should keep to the green buoys. The spoil goes to the salt marsh at the point, where it will raise the bank."),
    ("Lost property", "Umbrellas and coats are kept in the ticket office for a month."),
    ("Seals on the sandbank", "We counted thirty-one grey seals on Sunday, six of them pups. Skippers are asked to pass slowly."),
    ("Nuovo orario estivo", "Da giugno il traghetto parte ogni ora dalle sette alle venti. Il sabato c'è una corsa in più a mezzanotte."),
    ("Hafenfest", "Am ersten Samstag im August gibt es Musik, Fischbrötchen und eine Regatta der Ruderboote."),
    ("Yeni iskele", "Yeni iskele mayıs ayında açılıyor. Aynı anda iki vapur yanaşabilecek."),
    ("등대 견학", "등대는 매주 토요일 오전 열 시부터 오후 네 시까지 개방합니다. 입장료는 없습니다."),
]  # fmt: skip
LATE_REPORTS = [
    ("Service unavailable", "Both boats are in dry dock this week, so a bus runs round the bay every two hours instead."),
    ("403 Forbidden", "The webcam on the pier stopped sending pictures to the office after the router was replaced."),
    ("Pagina non trovata", "Il collegamento alle tariffe sul volantino è sbagliato, lo correggiamo nella prossima ristampa."),
    ("Zugang gesperrt", "Der Weg zur Mole bleibt bis Freitag zu, weil der Sturm das Geländer abgerissen hat."),
]  # fmt: skip


def entries(*, held_out: bool = False, late: bool = False) -> list[tuple[str, str, str]]:
    """Each post's template name, title and text. A `report` is deliberately hard."""
    posts, reports = (HELD_OUT_POSTS, HELD_OUT_REPORTS) if held_out else (POSTS, REPORTS)
    if late:  # For programs that were held out after the others' texts had been seen.
        posts, reports = LATE_POSTS, LATE_REPORTS
    return [("post", *post) for post in posts] + [("report", *report) for report in reports]
