"""What a visitor reads in form fields, gauges, ratings and drawings, as text."""

import re
from itertools import islice

from turbohtml import Element, Text

from webstack_tier1.html.dom import (
    ANY_BLOCK,
    VALUE_MARK,
    child_elements,
    drop,
    has_few_children,
    in_sentence,
    label,
    make,
    plain,
)
from webstack_tier1.html.icons import drawn_name
from webstack_tier1.html.name_index import NameIndex
from webstack_tier1.html.notation import ANY_PRICE, CURRENCY

_SHOWN_INPUT = (
    "input[value]:not([type=hidden], [type=password], [type=search], [type=checkbox], [type=radio], "
    "[type=submit], [type=button], [type=reset], [type=image], [type=file], [type=color])"
)
_SITES_OWN = "nav, [role=search], [role=navigation], [role=dialog], [class*=share i], [class*=modal i]"
# Fields that steer the site, or that wait for the visitor's own words.
_STEERING = re.compile(
    r"search|sort|order-?by|lang|locale|countr|currenc|archive|categor|quantity|qty|per[-_]?page|jump|theme"
    r"|comment|message|newsletter|captcha|(?<![a-z])(?:q|s|cat|nav)(?![a-z\d])",
    re.I,
)
_PRICED_CHOICE = re.compile(r"categor|quantity|qty|countr", re.I)
_FILTER = re.compile(r"price|filter|range|budget", re.I)
_PRICE_RANGE = re.compile(rf"{CURRENCY}\d[\d.,]* ?(?:to|[-–]) ?{CURRENCY}\d")
_VARIANT = re.compile(r"variant|variation|attribute|options?\[|group\[", re.I)
_MAX_OPTIONS = 60
_MIN_COPIED_CHARS = 15
_RATING = (
    "[class*=rating i], [class*=stars i], [class*=score i], [role=img], [role=meter], [role=progressbar], "
    "span:is([aria-label], [title]), img[alt*=star i]"
)
_SCORE_ATTRIBUTES = (
    "aria-valuetext",
    "aria-label",
    "title",
    "alt",
    "data-rating",
    "data-score",
    "aria-valuenow",
)
_RATING_NAME = re.compile(r"rating|rated|score|stars|\d.star\b", re.I)
_STAR = re.compile(r"[★⭐]|(?<![a-z])star(?![a-z])")
_UNLIT = re.compile(
    r"(?<![a-z])(?:off|empty|inactive|unfilled|gr[ae]y|muted|dim|outline|far|star-o)(?![a-z])"
)
_LIT = re.compile(r"(?<![a-z])(?:on|full|fill|filled|active|checked|selected|lit|gold|yellow)(?![a-z])")
_LIGATURES = ".material-icons, [class*=material-symbols]"
_LIGATURE = re.compile(r"\s*[a-z_]+\s*")
_LIGATURE_NAMES = {
    "star": "star full",
    "star_half": "star half",
    "star_border": "star empty",
    "star_outline": "star empty",
    "done": "check",
    "clear": "close",
    "cancel": "close",
}
# In `rating-40` the number may as well be a percentage, so it is given as it is written.
_SCORE_CLASS = re.compile(r"(?<!\S)(?:[a-z]+[-_]+){0,2}(?:rating|stars?|rated)[-_]*(\d{1,3})(?!\S)", re.I)
_SCORE_WORDS = ("zero", "one", "two", "three", "four", "five")
_SCORE_NAME = re.compile(r"(?<![a-z])(?:bubble_|(?:rating|stars?)[-_]+(?=\d[-_]))([0-5])[-_]?([05])(?!\S)")
_GAUGES = ("img", "meter", "progressbar")
_WRITTEN_SCORE = re.compile(r"\s*[0-5][.,]\d\d?(?!\d)")
_OUT_OF_FIVE = re.compile(r"[0-5](?:[.,]\d)?\D{1,8}5")
_VOTE = "input, button, a"
_STARS = "[class*=rating i], [class*=stars i]"
_SCORE_VARIABLE = re.compile(r"--(?:[\w-]*(?:rating|score)|stars|value|percent)\s*:\s*(\d[\d.]*%?)")
_LIT_WIDTH = re.compile(r"\s*width\s*:\s*(\d{1,3}(?:\.\d+)?)%[\s;]*")
_MAX_SCORE_CHARS = 50
_MAX_STARS = 10
_WHEEL = "123456789"
_MAX_WHEEL_CHARS = 400


def rewrite_fields(body: Element, index: NameIndex) -> None:
    for field in body.select(f"{_SHOWN_INPUT}, select, textarea"):
        if field.closest(_SITES_OWN):
            continue
        is_fixed = field.matches("[readonly], [disabled]")
        if not is_fixed and _steers(field):
            continue
        if field.tag == "select":
            options = _options(field)
            is_offer = ANY_PRICE.search(options) or _VARIANT.search(f"{label(field)} {field.attr('name')}")
            field.replace_with(_shown("span", f" {options} ", is_value=bool(is_offer or _is_inert(field))))
        elif field.tag == "textarea":
            _rewrite_textarea(field, is_fixed=is_fixed)
        elif (is_fixed or _holds_a_value(field)) and not _is_written_beside(field):
            field.replace_with(
                _shown("span", f" {field.attr('value')} ", is_value=is_fixed or _is_inert(field))
            )
    for choice in body.select("input:is([type=radio], [type=checkbox])")[:_MAX_OPTIONS]:
        if (
            (named := _label_of(choice))
            and ANY_PRICE.search(named.text)
            and not _FILTER.search(choice.attr("name") or "")
            and not _PRICE_RANGE.search(named.text)
        ):
            named.tag, named.attrs[VALUE_MARK] = "div", ""
    for gauge in body.select(":is(meter, progress)[value]"):
        if not gauge.text.strip():
            gauge.replace_with(Text(f" {gauge.attr('value')}/{gauge.attr('max', '1')} "))
    for icon in body.select(index.narrow(_LIGATURES)):
        if not _LIGATURE.fullmatch(icon.text):
            continue
        # The font draws its name as a picture, so the name is what other icons have for a class.
        name = icon.text.strip()
        icon.text, icon.attrs["class"] = "", f"material-icons icon-{_LIGATURE_NAMES.get(name, name)}"
    for rating in body.select(index.narrow(_RATING)):
        _rewrite_rating(rating)
    for row in _rows_of_stars(body, index):
        if not row.select_one(_VOTE) and (score := _count_stars(row)):
            if not any(map(str.isalnum, row.text)):
                row.text, row.attrs[VALUE_MARK] = f" {score} ", ""
            elif not any(map(str.isdecimal, row.text)):  # A name stands before the stars, and no score.
                first, *others = _stars_in(row)
                first.replace_with(_shown("span", f" {score} ", is_value=True))
                drop(others)
    for counter in body.select(":is(span, div)[aria-label]:has(> [aria-hidden=true])"):
        # Each of its wheels has all ten digits, and a style turns one into view.
        if _WHEEL in "".join(counter.text[:_MAX_WHEEL_CHARS].split()) and not any(
            map(str.isalpha, counter.text)
        ):
            counter.text = counter.attr("aria-label") or ""
    for drawing in body.select("svg:has(text, foreignObject):not(svg *, a *, button *, pre *)"):
        _rewrite_drawing(drawing)


def _label_of(choice: Element) -> Element | None:
    after = next((each for each in islice(choice.next_siblings, 2) if isinstance(each, Element)), None)
    named = choice.closest("label") or (after if after is not None and after.tag == "label" else None)
    return (
        None
        if choice.closest(f"{_SITES_OWN}, aside, [class*=filter i], [class*=facet i], [class*=refine i]")
        else named
    )


def _steers(field: Element) -> bool:
    """A quantity or a category that has a price for each choice is an offer."""
    named = f"{label(field)} {field.attr('name', '')}"
    if not _STEERING.search(named):
        return False
    is_choice = field.tag == "select" and _PRICED_CHOICE.search(named)
    return not (is_choice and len(ANY_PRICE.findall(field.text)) > 1)


def _shown(tag: str, text: str, *, is_value: bool) -> Element:
    return make(tag, text, **({VALUE_MARK: ""} if is_value else {}))


def _is_inert(field: Element) -> bool:
    """It has a label, and no name to be sent by, so it is there to be read."""
    line = field.parent
    if field.attr("name") is not None or line is None or not has_few_children(line, _MAX_OPTIONS):
        return False
    return line.select_one("label") is not None


def _rows_of_stars(body: Element, index: NameIndex) -> list[Element]:
    """With utility classes, nothing around the stars is named a rating."""
    stars = body.select(index.narrow("i[class*=-star], svg[class*=-star]"))
    stars += body.select("img[src*=star]")
    stars += [
        use.parent
        for use in body.select("use")
        if "star" in drawn_name(use) and isinstance(use.parent, Element)
    ]
    if "★" in body.text:
        stars += [each for each in body.select("span[class] + span[class]") if each.text.strip() == "★"]
    rows = dict.fromkeys(star.parent for star in stars)
    return [row for row in rows if isinstance(row, Element) and has_few_children(row, 4 * _MAX_STARS)]


def _has_its_score_beside(row: Element) -> bool:
    """The stars only round it."""
    after = (each.text for place in (row, row.parent or row) for each in islice(place.next_siblings, 3))
    return bool(_WRITTEN_SCORE.match(next(filter(str.strip, after), "")))


def _is_written_beside(field: Element) -> bool:
    """A field that is there only to be copied from."""
    line, value = field.closest(ANY_BLOCK), (field.attr("value") or "").strip()
    if len(value) < _MIN_COPIED_CHARS or line is None or not has_few_children(line, _MAX_OPTIONS):
        return not value
    return value in line.text


def _holds_a_value(field: Element) -> bool:
    """Older forms put their prompt in the value."""
    is_prompt = field.attr("onfocus") is not None or field.attr("value") == field.attr("placeholder")
    has_digit = any(map(str.isdecimal, field.attr("value") or ""))
    return not is_prompt and bool(
        has_digit or in_sentence(field) or field.closest("td") or not field.closest("form")
    )


def _options(select: Element) -> str:
    options = [each for each in select.select("option") if plain(each) or each.attr("label")]
    options = [each for each in options if each.attr("value") != "" or len(options) == 1]  # The prompt.
    chosen = [each for each in options if each.attr("selected") is not None]
    shown = chosen if len(options) > _MAX_OPTIONS else options
    texts, group = [], None
    for option in shown:
        text = plain(option) or option.attr("label") or ""
        if (own := option.closest("optgroup[label]")) and own != group:
            text, group = f"{own.attr('label')}: {text}", own
        is_chosen = option.attr("selected") is not None and len(options) > 1
        texts.append(
            text + " (selected)" * is_chosen + " (unavailable)" * (option.attr("disabled") is not None)
        )
    left_out = [f"({len(options) - len(shown)} more options)"] * (len(shown) < len(options))
    return "; ".join(texts + left_out)


def _rewrite_textarea(field: Element, *, is_fixed: bool) -> None:
    text = field.text.strip()
    is_prompt = field.closest("form") is not None and "\n" not in text
    is_template = text.startswith("<") and field.attr("rows") is None
    if text and (is_fixed or not (is_prompt or is_template)):
        field.replace_with(make("pre", field.text))


def _rewrite_rating(rating: Element) -> None:
    """Five stars are drawn whatever the score, and a style greys some."""
    if len(rating) > 4 * _MAX_STARS or any(map(str.isalnum, rating.text)) or rating.closest("pre"):
        return
    is_named = _RATING_NAME.search(
        f"{label(rating)} {rating.attr('alt', '')} {rating.attr('aria-label', '')}"
    )
    is_drawn = "★" in rating.text or (rating.tag not in ("svg", "img") and rating.attr("role") in _GAUGES)
    is_a_score = _OUT_OF_FIVE.fullmatch(rating.attr("title") or rating.attr("aria-label") or "")
    if not (is_named or is_drawn or (is_a_score and in_sentence(rating))):
        return
    stated = (
        each.attr(name) or "" for each in (rating, *rating.select("*")[:1]) for name in _SCORE_ATTRIBUTES
    )
    score = next((text for text in stated if any(map(str.isdecimal, text))), None)
    if rating.select_one(_VOTE):
        return  # The visitor's own vote.
    if score and len(score) > _MAX_SCORE_CHARS:
        return  # The description of a photograph.
    if score and rating.attr("role") == "progressbar" and score == rating.attr("aria-valuenow"):
        most = rating.attr("aria-valuemax") or "100"
        score = None if score == "0" else f"{score}%" if most == "100" else f"{score}/{most}"
    if score := score or _count_stars(rating) or _styled_score(rating):
        if rating.tag in ("svg", "img"):
            rating.replace_with(_shown("span", f" {score} ", is_value=True))
        else:
            rating.text, rating.attrs[VALUE_MARK] = f" {score} ", ""


def _styled_score(rating: Element) -> str | None:
    """A style lights the stars: by a variable, a class, or the width of a lit row over the grey one."""
    if variable := _SCORE_VARIABLE.search(rating.attr("style") or ""):
        return variable[1]
    if named := _SCORE_NAME.search(rating.attr("class") or ""):
        return f"{named[1]}.{named[2]}"
    if counted := _counted_in_a_class(rating):
        return counted
    lit = rating.select("[style*=width]")
    if len(lit) != 1 or not rating.matches(_STARS) or "bar" in label(rating) + label(lit[0]):
        return None
    width = _LIT_WIDTH.fullmatch(lit[0].attr("style") or "")
    beside = (*islice(rating.previous_siblings, 2), *islice(rating.next_siblings, 2))
    is_one_star = any(isinstance(each, Element) and label(each) == label(rating) for each in beside)
    return f"{float(width[1]):.0f}%" if width and not (is_one_star or rating.select_one("img")) else None


def _counted_in_a_class(rating: Element) -> str | None:
    """Each star of a row may be numbered too, but then it has neighbours like itself."""
    beside = (*islice(rating.previous_siblings, 2), *islice(rating.next_siblings, 2))
    if any(isinstance(each, Element) and _SCORE_CLASS.search(label(each)) for each in beside):
        return None
    listed = rating.attr("class") or ""
    if number := _SCORE_CLASS.search(listed):
        return f"Rating: {number[1]}" if int(number[1]) else None
    words = [word for word in listed.lower().split() if word in _SCORE_WORDS]
    is_a_row = len(words) == 1 and "star" in listed.lower()
    return f"{_SCORE_WORDS.index(words[0])}/5 stars" if is_a_row else None


def _stars_in(row: Element) -> list[Element]:
    wordless = (each for each in child_elements(row) if not any(map(str.isalnum, each.text)))
    return [each for each in wordless if _STAR.search(f"{each.text} {drawn_name(each)}")]


def _count_stars(rating: Element) -> str | None:
    stars = _stars_in(rating)
    named = [(drawn_name(star), len(star.text.strip()) or 1) for star in stars]
    total = sum(count for _, count in named)
    is_layered = len(stars) == 2 and total == _MAX_STARS and rating.select_one("[style*=width]")
    if total not in (5, _MAX_STARS) or is_layered or _has_its_score_beside(rating):
        return None
    halves = sum(count for name, count in named if "half" in name)
    whole = [(name, count) for name, count in named if "half" not in name]
    if unlit := sum(count for name, count in whole if _UNLIT.search(name)):
        lit = total - halves - unlit
    elif not (lit := sum(count for name, count in whole if _LIT.search(name))):
        if not halves:
            return None
        lit = total - halves
    return f"{lit + halves / 2:g}/{total} stars"


def _rewrite_drawing(drawing: Element) -> None:
    """The labels of a diagram or a chart, in the order in which they were drawn."""
    drawing.remove("defs, symbol, switch > foreignObject ~ text")
    for line in drawing.select("tspan:is([x], [y], [dy]), foreignObject :is(div, p, br)"):
        line.insert_before(Text(" "))
    for power in drawing.select("tspan[baseline-shift=super]"):
        power.insert(0, Text("^"))
    if labels := list(filter(None, map(plain, drawing.select("text, foreignObject")))):
        tag = "span" if in_sentence(drawing) else "p"
        drawing.replace_with(_shown(tag, " · ".join(labels), is_value=len(labels) > 2))
