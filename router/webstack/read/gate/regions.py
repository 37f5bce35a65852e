"""Pages that only ask for the visitor's country or language."""

from webstack.read.gate import thresholds
from webstack.read.gate.phrases import find_notice
from webstack.read.gate.view import View
from webstack_common.failures import Failure, Reason

# Like a question about consent or age, it stands before every page, and a browser may be let through.
REGION_PICKER = Failure(
    Reason.COOKIE_WALL,
    "A choice of country or language stands before the page. Use the URL of one region's own site.",
)


def is_region_picker(page: View) -> bool:
    evidence = page.evidence
    if evidence.authorship & {"code", "steps", "date"} or evidence.password_field or evidence.fields > 1:
        return False
    prose = sum(line.words for line in page.lines if line.is_prose)
    if prose > thresholds.PICKER_PROSE_WORDS or page.explains:
        return False
    choices = [line for line in page.lines if line.role in ("link", "button")]
    text = sum(line.words for line in page.lines if line.role == "text")
    if text > thresholds.PICKER_PROSE_WORDS + thresholds.PICKER_LABEL_WORDS * len(choices):
        return False
    is_mostly_locales = evidence.locale_links >= thresholds.PICKER_LOCALE_SHARE * len(choices)
    if any(_asks(text) for text in page.titles + page.headings[:1]):
        return True
    # A small page's own language menu has the same words, so these need a page with nothing else to say.
    others = [line for line, said in page.said if line.role == "text" and not _asks(said)]
    is_silent = sum(line.words for line in others if line.is_prose) <= thresholds.PICKER_GREETING_WORDS
    asking = [line for line, said in page.said if line.role != "link" and _asks(said)]
    if not asking:
        has_locales = is_mostly_locales and evidence.locale_links >= thresholds.PICKER_LOCALES
        return is_silent and has_locales and not _is_a_menu(page)
    is_plain = not others or any(
        line.role == "heading"
        or line.words >= thresholds.PICKER_SENTENCE_WORDS
        or line.text.endswith((".", "。"))
        for line in asking
    )
    if is_plain and is_mostly_locales and evidence.locale_links >= thresholds.PICKER_LOCALES:
        return True
    most_choices = thresholds.PICKER_OTHER_LINKS + 2 * evidence.locale_links
    return is_silent and is_plain and (bool(choices) or not others) and len(choices) <= most_choices


def _is_a_menu(page: View) -> bool:
    """A site's switch of languages stands above the text or outside its box. A greeting comes first."""
    core, lines = page.evidence.core, page.lines
    own = lines[slice(*core)] if core else lines
    first_prose = next((index for index, line in enumerate(own) if line.is_prose), 0)
    is_in_words = any(line.role == "link" for line in lines)  # Flags have no lines.
    return is_in_words and sum(line.role == "link" for line in own[first_prose:]) < thresholds.PICKER_LOCALES


def _asks(text: str) -> bool:
    return find_notice("region_picker", text)
