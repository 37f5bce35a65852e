"""How a list shows that it goes on. The browsers share the labels, so their patterns are JavaScript too."""

import re
from itertools import islice

from pydantic import BaseModel, Field

LOAD_MORE = (
    r"^[^a-z0-9]{0,3}(load|fetch) (\d+ )?(more|next|older|earlier|additional|the (next|rest))"
    r"|(mehr|weitere|ältere)( \S+){0,2} laden|(?<!é)charger (plus|la suite|davantage|d.autres)"
    r"|\bcargar más|\bcarregar mais|\bcarica (altr|di più|ancora)|meer( \S+)? laden|laad meer"
    r"|(załaduj|wczytaj) więcej|načíst (další|více)|ladda (fler|mer)|last (inn )?(flere|mer)"
    r"|(indlæs|hent) (flere|mere)|lataa lisää|továbbiak betöltése|încarcă mai mult|daha fazla(sını)? yükle"
    r"|загрузить (ещ[её]|больше)|завантажити (ще|більше)|φόρτωση περισσ|加[载載]更多|載入更多"
    r"|(さらに|もっと)読み込|더 불러오기|تحميل المزيد|טען עוד|और लोड|muat lebih|tải thêm|โหลดเพิ่ม"
)
"""A label that can mean nothing else."""
SHOW_MORE = (
    r"^[^a-z0-9]{0,3}(show|view|see|display) (me )?(\d+ )?(more|older|next)|^[^a-z]{0,5}more( \S+|\W*)$"
    r"|^older \S+$|(mehr|weitere|ältere)( \S+){0,2} (anzeigen|zeigen|ansehen)|^(mehr|weitere \S+)$"
    r"|(voir|afficher) (plus|la suite|davantage)|^plus d|(ver|mostrar) (más|mais)|^(más|mais) \S+$"
    r"|(mostra|vedi) (altr|di più)|(toon|bekijk) meer|meer( \S+)? (tonen|weergeven)|(pokaż|zobacz) więcej"
    r"|zobrazit (další|více)|visa (fler|mer)|vis (flere|mer)|näytä lisää|mutass többet"
    r"|(arată|vezi) mai mult|daha fazla|показать (ещ[её]|больше)|показати (ще|більше)|περισσότερα"
    r"|(查看|显示|顯示)更多|^更多$|もっと(見る|みる)|さらに表示|더 ?보기|عرض المزيد|הצג עוד"
    r"|और (देखें|दिखाएं)|(lihat|tampilkan) lebih|xem thêm|(ดู|แสดง)เพิ่ม|(prikaži|učitaj) (više|još|več)"
    r"|(zobraziť|načítať) (viac|ďalšie)|(покажи|зареди|виж) (още|повече)|rodyti daugiau|(näita|laadi) rohkem"
    r"|(mostra|veure)(.n)? més|(نمایش|مشاهده) بیشتر|\b((click|tap) (here )?)?to (load|show|see|view) more"
)
"""This may also unfold a text, or lead to another page."""
NOT_ROWS = r"\bmore (info|detail|about|option|filter|action|like this|from )|(read|learn)[-_ ]?more"
LOAD_MORE_NAME = r"load[-_]?(more|next)|(more|next)[-_]?(results|posts|items|rows)\b"
MORE_NAME = r"(?<![a-z])(show|view|see|btn)?more(btn|button)?(?![a-z])"
AGREES = (
    r"\b((agree|accept|consent|confirm)(e[rz]?|ing)?|charged|years old|(over|am|über) (18|21))\b"
    r"|\b(\d+|one|a) credits?\b|\badults? (only|content)|\ban adult\b"
    r"|\b(18|21) ?(\+|(years|jahre|ans|años|anos|anni|jaar|lat)\b)|есть 18|18 (лет|років)|18 ?[歳岁歲]|19 ?세"
    r"|zustimm|stimme\S* .*\bzu\b|akzept|einverstanden|einwillig|volljährig|\bacept|\baccett|\baceit"
    r"|akkoord|akcept|zgadzam|s[oú]u?hlas|godk[äe]n|hyväksy|elfogad|kabul|соглас|принима|принять|погодж"
    r"|concord[ao]|同意|동의|أوافق|setuju|đồng ý"
)
"""To press a button that says this, or stands beside it, would answer for the user."""
COMMITS = (
    r"[$€£¥₹₽₩₺]|\d ?(usd|eur|gbp|chf|kr|zł|kč|руб|円|元|원|coins?|points?|tokens?)(?![a-z])"
    r"|\b(buy|purchase|pay|order|checkout|cart|basket|donate|subscribe|unlock|upgrade|premium|trial|join"
    r"|register|submit|send|vote|newsletter|(sign|log)[- ]?(up|in|on))\b|kaufen|bestellen|anmeld|einlogg"
    r"|\breg[ií]str(ar|at|ie|e-|u)|abonn(e[rz]|ie)|freischalt|achet|inscri(re|v)|connect(er|ez)|débloq"
    r"|desbloq|\bcompr(ar?|e)\b|su[bs]s?cr[ií]b|inicia\S* ses|\bassin(ar|e)\b|acquista|abbona|iscriv|accedi"
    r"|\bkopen|inlogg|aanmeld|\bkup\b|zaloguj|zarejestr|koupit|přihl[aá]s|\bk[öø]p\b|logga? in|prenumer"
    r"|\btilaa\b|kirjaudu|satın|abone|giriş yap|üye ol|купи|подпи[сш]|войти|войдите|регистр|увійти"
    r"|購入|購読|登録|ログイン|购买|購買|订阅|訂閱|登录|登入|注册|註冊|付费|解锁|구매|구독|로그인|가입"
    r"|اشتر|تسجيل|\bbeli\b|langganan|đăng (ký|nhập)"
)
"""Words of paying, sending and signing in."""
MAX_LABEL_CHARS = 60
MIN_ROWS = 3

MAX_SCRIPT_CHARS = 20_000
"""A longer one is a bundle."""
MAX_BUNDLE_BYTES = 512 * 1024
_REACH_CHARS = 1200
MORE_ROWS = (
    "A list or table on this page loads more rows as it is scrolled or paged. Only the first are here."
)
MAYBE_MORE_ROWS = "A list on this page may go on: a button after it runs a script that fetches rows."
_FETCHES = re.compile(r"\bfetch\(|XMLHttpRequest|\.(ajax|getJSON|get|post)\(")
_ON_SCROLL = re.compile(r"""IntersectionObserver|onscroll|["'`]scroll(end)?["'`]|\.scroll\(""")
# What goes at the end of the body is a widget, and a fixed text with no tag is a label.
_ADDS_ROWS = re.compile(
    r"\.(?<!document\.body\.)(?:append(?:Child|To)?|insertAdjacentHTML|insertBefore|insertRow|before|replaceChildren)\("
    r"|\.innerHTML\s*\+?=(?!\s*(?:'[^'<\n]{1,40}'|\"[^\"<\n]{1,40}\");)"
)


def adds_rows_on_scrolling(script: str) -> bool:
    may_watch = "scroll" in script or "IntersectionObserver" in script  # Much quicker than the pattern.
    return bool(may_watch and _ON_SCROLL.search(script) and _ADDS_ROWS.search(script))


class ListScripts(BaseModel, frozen=True):
    """The page is a list that shows no sign of going on, so only its scripts can tell."""

    urls: list[str] = Field(repr=False)
    names: list[str]
    """The ids and classes by which a script would find the list."""
    tag: str = ""
    has_button: bool = False
    """One follows the list, with a label that we do not know, so that no browser would press it."""

    def warning_from(self, script: str) -> str | None:
        if len(script) <= MAX_SCRIPT_CHARS:
            return self._warning_from_part(script, [*self.names, self.tag])
        # A bundle has every word in it, so only the code around a selector for this list counts.
        names = "|".join(re.escape(name) for name in self.names if len(name) > 2)
        found = re.finditer(rf"""(?:ById\(["'`]|["'`][#.])(?:{names})["'` ]""", script) if names else ()
        parts = (
            script[max(each.start() - _REACH_CHARS, 0) : each.end() + _REACH_CHARS]
            for each in islice(found, 20)
        )
        return next(filter(None, (self._warning_from_part(part, self.names) for part in parts)), None)

    def _warning_from_part(self, script: str, names: list[str]) -> str | None:
        named = rf"""["'`#.]({"|".join(map(re.escape, filter(None, names)))})(?![\w(-])"""
        if not (re.search(named, script) and _ADDS_ROWS.search(script)):
            return None
        if _ON_SCROLL.search(script):
            return MORE_ROWS
        return MAYBE_MORE_ROWS if self.has_button and "click" in script and _FETCHES.search(script) else None
