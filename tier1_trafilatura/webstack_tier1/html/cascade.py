"""How a few elements are laid out. `Sheet` has the rules that must be known for every element."""

import re
from collections.abc import Callable
from functools import cached_property

from turbohtml import Document, Element

from webstack_tier1.html import css

Style = dict[str, str]
"""Values by property, as they are written. A margin or a padding is given for each side."""

_DECLARATION = re.compile(
    r"(?<![\w-])(display|(?:margin|padding)(?:-left|-right|-inline(?:-start|-end)?)?|(?:column-)?gap"
    r"|justify-content|flex-direction|grid-template-columns|border-(?:top|bottom))\s*:\s*([^;!}]+)"
)
_SIDES = {"left": "left", "inline-start": "left", "right": "right", "inline-end": "right"}
_MAX_ELEMENTS = 300
_RULES_PER_NAME = 60


class Cascade:
    """The sheets are read at the first question, which most pages never ask."""

    def __init__(self, tree: Document, linked: Callable[[str], str] | None) -> None:
        self._tree, self._linked = tree, linked
        self._naming: dict[str, list[tuple[css.Rank, str, str]]] = {}
        self._styles: dict[Element, Style] = {}

    def style(self, element: Element) -> Style:
        """From its own `style`, and from the rules that name it, its parent or its grandparent."""
        if element not in self._styles and len(self._styles) < _MAX_ELEMENTS:
            near = [each for each in (element, *_parents(element)) if each.tag not in ("body", "html")]
            rules = {rule for each in near for name in css.names_of(each) for rule in self._rules_with(name)}
            matching = [written for _, selector, written in sorted(rules) if css.matches(element, selector)]
            self._styles[element] = _read(";".join([*matching, element.attr("style") or ""]))
        return self._styles.get(element, {})

    @cached_property
    def _rules(self) -> list[css.Rule]:
        return [rule for rule in css.read_rules(self._tree, self._linked, _may_lay_out) if rule.is_sure]

    def _rules_with(self, name: str) -> list[tuple[css.Rank, str, str]]:
        if name not in self._naming:
            self._naming[name] = [
                (rule.rank(selector), selector, rule.declarations)
                for rule in self._rules
                if name in rule.head
                for selector in rule.selectors()
                if css.is_static(selector) and name in css.needed_names(selector)
            ][:_RULES_PER_NAME]
        return self._naming[name]


def _parents(element: Element) -> list[Element]:
    parent = element.parent
    return [each for each in (parent, parent and parent.parent) if isinstance(each, Element)]


def _may_lay_out(declarations: str) -> bool:
    return any(word in declarations for word in ("margin", "padding", "display", "gap", "border-", "grid-"))


def _read(declarations: str) -> Style:
    style = {}
    for name, written in _DECLARATION.findall(declarations.lower()):
        kind, _, side = name.partition("-")
        values = re.sub(r"\([^;]*?\)+", "()", written).split() or [""]
        if kind not in ("margin", "padding"):
            style[name] = written.strip()
        elif side in _SIDES:
            style[f"{kind}-{_SIDES[side]}"] = values[0]
        elif side:
            style |= {f"{kind}-left": values[0], f"{kind}-right": values[-1]}
        else:
            right = values[min(1, len(values) - 1)]
            style |= {f"{kind}-right": right, f"{kind}-left": values[3] if len(values) > 3 else right}
    return style
