"""The rules in a page's style sheets that hide, show or mark elements."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from turbohtml import Document, Element

from webstack_tier1.html import css
from webstack_tier1.html.css import Rank, Rule
from webstack_tier1.html.lists import LIST_STYLES

# These are for lower case. Each branch opens with a letter, which lets a search skip ahead.
HIDES = re.compile(
    r"d(?<![\w-].)isplay\s*:\s*none|v(?<![\w-].)isibility\s*:\s*(?:hidden|collapse)"
    r"|l(?<![\w-].)eft\s*:\s*-\d{4}|t(?<![\w-].)(?:op|ext-indent)\s*:\s*-\d{4}"
    r"|c(?<![\w-].)lip\s*:\s*rect\(\s*[01](?:px)?[ ,]+[01](?:px)?[ ,]+[01]\D"
)
SHOWS = re.compile(r"display\s*:\s*+(?!none)|visibility\s*:\s*visible")

_IMPORTANT = re.compile(r"(?:display|visibility)\s*:[^;}!]*!\s*important")
_NO_SIZE = re.compile(r"font-size\s*:\s*0(?:px)?\s*(?:[;!]|$)")
_FAR_OFF = re.compile(r"-\d{4}")
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;}]*line-through")
_NOT_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:\s*none")
_LINE_ACROSS = (
    re.compile(r"(?<![\w-])(?:top|bottom)\s*:\s*(?:calc\()?(?:4[05-9]|5[0-5])%"),
    re.compile(r"(?<![\w-])(?:border-(?:top|bottom)|height)\s*:\s*(?:solid )?[12](?:\.\d)?px"),
    re.compile(r"(?<![\w-])(?:width\s*:\s*1[01]\d%|right\s*:\s*(?:0|-\d)|inset-inline)"),
)
_STRIPE = re.compile(r"transparent,? (?:calc\()?(?:4[5-9]|50)%[^;]{1,160}transparent (?:calc\()?5[0-5]%")
_OVERLINED = re.compile(r"text-decoration(?:-line)?\s*:\s*overline")
_SHIFTED = re.compile(r"(?:vertical-align|font-variant-position)\s*:\s*(su[pb])")
_COUNTED_IN = re.compile(rf"list-style(?:-type)?\s*:[^;}}]*?({'|'.join(LIST_STYLES)})")
# Small type that is moved up or down by hand.
_SMALL = re.compile(r"font-size\s*:\s*(?:0?\.[4-8]\d*r?em|[4-8]\d(?:\.\d+)?%|smaller|x+-small)")
_MOVED = re.compile(r"(?<![\w-])(top|bottom)\s*:\s*(-?)0?\.[2-9]\d*em|vertical-align\s*:\s*(?:text-)?top")
_RAISED = re.compile(
    r"(?:vertical-align\s*:|t(?<![\w-].)op\s*:\s*-)\s*(?:[3-9](?:\.\d+)?p[xt]|0?\.[3-9]\d*em)"
)
# What a style writes beside an element's text: a sign, a unit, a few words, or an attribute's value.
_WRITTEN = re.compile(r"""(attr\([\w-]+\))|"([^"]{0,40})"|'([^']{0,40})'\s*""")
_CONTENT = re.compile(rf"content(?<![\w-].{{7}})\s*:\s*((?:(?:{_WRITTEN.pattern})\s*){{1,4}})(?:[;!]|$)")
_SAYS_SOMETHING = re.compile(r"[-+−–$€£¥%.,/()✗✘✕❌]$|[(°]?[^\W\d_]|[.,](?:\d\d$|attr)")
# Such text is a tooltip, a ribbon or an icon's ligature.
_OUT_OF_LINE = re.compile(r"opacity\s*:\s*0(?![.\d])|position\s*:\s*(?:absolute|fixed)|font(?:-family)?\s*:")
_PSEUDO = re.compile(r"(.*?)::?(before|after)")
_REWRITES = re.compile(r"content(?<![\w-].{7})\s*:|display\s*:\s*none")
_AT_A_CLICK = re.compile(r":checked|:target")
_MAX_LOOK_RULES = 100
_RULES_PER_NAME = 40

Ranked = dict[str, list[tuple[Rank, str]]]
"""Selectors, filed under each `.class` or `#id` of the element that they style."""


class _Effect(NamedTuple):
    """Of a rule's declarations."""

    look: str | None
    sign: str | None
    crosses: bool
    """They draw a line across the middle of what they belong to."""
    hides: str | None
    """What an element must be besides, as a selector, for them to hide it."""
    shows: bool
    is_important: bool


class Sheet:
    def __init__(self, tree: Document, linked: Callable[[str], str] | None = None) -> None:
        self._rules = css.read_rules(tree, linked, _may_matter)
        self._hiding: Ranked = defaultdict(list)
        self._showing: Ranked = {}
        self._looks: list[tuple[Rank, str, str]] = []
        for rule in self._rules:
            if rule.is_sure:
                self._file(rule, _effect_of(rule.declarations))
        self.counting = [rule for rule in self._rules if rule.is_sure and "counter" in rule.declarations]
        self.hiding_classes = {name[1:] for name in self._hiding if name[0] == "."}
        self.hiding_ids = {name[1:] for name in self._hiding if name[0] == "#"}

    def _file(self, rule: Rule, effect: _Effect) -> None:
        if effect.look:
            static = filter(css.is_static, rule.selectors())
            self._looks += [(rule.rank(selector), selector, effect.look) for selector in static]
        if effect.sign or effect.crosses:
            for pseudo in filter(None, map(_PSEUDO.fullmatch, rule.selectors())):
                if css.is_static(subject := pseudo[1]):
                    look = f"{pseudo[2]} {effect.sign}" if effect.sign else "crossed"
                    self._looks.append((rule.rank(subject), subject, look))
        if effect.hides is not None and not rule.is_layered:
            for selector in filter(css.is_static, rule.selectors()):
                for name in css.subject_names(selector):
                    if len(self._hiding[name]) < _RULES_PER_NAME:
                        rank = rule.rank(selector, is_important=effect.is_important)
                        self._hiding[name].append((rank, selector + effect.hides))

    @cached_property
    def _rules_that_show(self) -> dict[str, list[Rule]]:
        """Under each name that their selectors have."""
        rules = defaultdict(list)
        for rule in self._rules:
            if (effect := _effect_of(rule.declarations)).shows and effect.hides is None:
                for name in set(css.NAME.findall(rule.head)):
                    rules[name.replace("\\", "")].append(rule)
        return rules

    def _file_showing(self, name: str) -> None:
        """A page has many such rules, and few bear on what another rule hides."""
        self._showing[name] = [
            (
                rule.rank(selector, is_important=_effect_of(rule.declarations).is_important),
                name if _AT_A_CLICK.search(selector) else selector,
            )
            for rule in self._rules_that_show.get(name, ())
            for selector in rule.selectors()
            if name[-3:] in selector and name in css.subject_names(selector)
        ]

    @cached_property
    def _undoing(self) -> dict[str, list[tuple[Rank, str]]]:
        """Rules that take away a strike, or write something else before or after an element."""
        undoing: dict[str, list[tuple[Rank, str]]] = defaultdict(list)
        for rule in (rule for rule in self._rules if rule.is_sure):
            if "decoration" in rule.declarations and _NOT_STRUCK.search(rule.declarations):
                undoing["s"] += [(rule.rank(each), each) for each in rule.selectors() if css.is_static(each)]
            if (":before" in rule.head or ":after" in rule.head) and _REWRITES.search(rule.declarations):
                for pseudo in filter(None, map(_PSEUDO.fullmatch, rule.selectors())):
                    if css.is_static(pseudo[1]):
                        undoing[pseudo[2]].append((rule.rank(pseudo[1]), pseudo[1]))
        return undoing

    def looks(self, body: Element, classes: set[str]) -> Iterator[tuple[Element, str]]:
        """`classes` are those that the page uses. Most rules name others. The strongest rule comes last.

        A look is a tag, a type of list, or `before` or `after` with a sign.
        """

        def is_used(selector: str) -> bool:
            return all(name[0] == "#" or name[1:] in classes for name in css.needed_names(selector))

        used = sorted(rule for rule in self._looks if is_used(rule[1]))[-_MAX_LOOK_RULES:]
        for rank, selector, look in used:
            found = list(css.select(body, selector))
            rivals = self._undoing.get(look.partition(" ")[0], []) if found else []
            stronger = [each for above, each in rivals if above > rank]
            undoing = list(filter(is_used, stronger))[:_MAX_LOOK_RULES]
            yield from ((each, look) for each in found if not any(css.matches(each, one) for one in undoing))

    def hides(self, element: Element) -> bool:
        names = css.names_of(element) if self._hiding else []
        if (hiding := _strongest(element, names, self._hiding)) is None:
            return False
        for name in set(names).difference(self._showing):
            self._file_showing(name)
        if any(len(self._showing[name]) > _RULES_PER_NAME * 5 for name in names):
            return False
        showing = _strongest(element, names, self._showing)
        return showing is None or showing < hiding

    def forget(self, element: Element) -> None:
        """The element is known to show, so a sheet that we have not read undoes the rules that hide it."""
        if self.hides(element):
            for name in css.names_of(element):
                self._hiding.pop(name, None)


def _may_matter(declarations: str) -> bool:
    """Most rules do not, and words are found many times faster than patterns."""
    return (
        "display" in declarations
        or "font-size" in declarations
        or "variant-position" in declarations
        or (
            "content" in declarations
            and ("'" in declarations or '"' in declarations or "none" in declarations)
        )
        or "attr(" in declarations
        or "visib" in declarations
        or "clip" in declarations
        or "bidi-override" in declarations
        or "-gradient(" in declarations
        or "list-style" in declarations
        or "counter" in declarations
        or "decoration" in declarations
        or "vertical-" in declarations
        or _FAR_OFF.search(declarations) is not None
    )


@lru_cache(maxsize=4096)  # One page may have thousands, and each is asked about twice.
def _effect_of(declarations: str) -> _Effect:
    lowered = declarations.lower()
    sign = written_by(declarations) if "content" in declarations else None
    # On a wrapper, a size of nothing only closes gaps.
    hides = "" if HIDES.search(lowered) else ":not(:has(*))" if _NO_SIZE.search(lowered) else None
    is_important = "!" in lowered and bool(_IMPORTANT.search(lowered))
    crosses = "absolute" in lowered and all(each.search(lowered) for each in _LINE_ACROSS)
    return _Effect(look_of(lowered), sign, crosses, hides, bool(SHOWS.search(lowered)), is_important)


def written_by(declarations: str) -> str | None:
    if not (content := _CONTENT.search(declarations)) or HIDES.search(declarations):
        return None
    written = "".join(css.unescape("".join(piece)) for piece in _WRITTEN.findall(content[1]))
    if (text := written.strip()) == "–" and written != text:
        return None  # A dash, and no minus.
    is_a_sign = len(text) == 1 and not text.isalnum()
    return (
        text if _SAYS_SOMETHING.match(text) and (is_a_sign or not _OUT_OF_LINE.search(declarations)) else None
    )


def look_of(declarations: str) -> str | None:
    """The tag, or the type of list, that means what this style shows."""
    declarations = declarations.lower()
    if "through" in declarations and _STRUCK.search(declarations):
        return "s"
    if "linear-gradient(" in declarations and _STRIPE.search(declarations):
        return "crossed"
    if "overline" in declarations and _OVERLINED.search(declarations):
        return "overlined"
    if "bidi-override" in declarations and "rtl" in declarations:
        return "reversed"
    if "su" in declarations and (shifted := _SHIFTED.search(declarations)):
        return shifted[1]
    if "list-style" in declarations and (counted := _COUNTED_IN.search(declarations)):
        return LIST_STYLES[counted[1]]
    if _SMALL.search(declarations) and (moved := _MOVED.search(declarations)):
        return "sub" if moved.groups() in (("top", ""), ("bottom", "-")) else "sup"
    return (
        "raised"
        if ("relative" in declarations or "vertical-" in declarations) and _RAISED.search(declarations)
        else None
    )


def _strongest(element: Element, names: list[str], rules: Ranked) -> Rank | None:
    filed = (rule for name in names for rule in rules.get(name, ()))
    return max((rank for rank, selector in filed if css.matches(element, selector)), default=None)
