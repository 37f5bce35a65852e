import random
import textwrap

import pytest

from webstack.digest.dedupe import Fingerprint
from webstack.digest.excerpt import PageText
from webstack_common.wire import Document

WORDS = ["rope", "sail", "mast", "deck", "gull", "pier", "salt", "wind", "rain", "cove", "reef", "dune"]


def prose(seed, paragraphs):
    pick = random.Random(seed)
    sentences = (" ".join(pick.choices(WORDS, k=9)).capitalize() + "." for _ in range(3 * paragraphs))
    return "\n\n".join(map(" ".join, zip(sentences, sentences, sentences, strict=True)))


def is_mirror(copy, original):
    searches = [PageText(Document(markdown=text)).search("ferrol dose", None) for text in (copy, original)]
    ours, theirs = map(Fingerprint.of, (copy, original), [search.matches for search in searches])
    return ours.copies(theirs, searches[0].query)


PLACES = {
    "first": "{}\n\n" + prose(1, 20),
    "within": prose(1, 10) + "\n\n{}\n\n" + prose(2, 10),
    "last": prose(1, 20) + "\n\n{}",
    "deep in a book": prose(1, 400) + "\n\n{}\n\n" + prose(2, 400),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("form", "one", "other"),
    [
        ("The ferrol dose is {} mg.", "40", "60"),
        ("The ferrol dose is {} mg.", "1.5", "15"),
        ("Keep a ferrol dose at {} degrees.", "-5", "5"),
        ("The ferrol dose must be {} 5 mg.", "<", ">"),
        ("The ferrol dose is fixed. It is {}safe for children.", "not ", ""),
        ("Is a second ferrol dose safe?\n\n{}", "Yes.", "No."),
        ("| Ferrol dose | mg |\n| --- | --- |\n| Adult | {} |", "40", "60"),
        ("The ferrol dose was set in {}.", "2019", "2024"),
        ("Ferrol dose: 儿童{}可以服用。", "不", ""),
    ],
)
def test_versions_that_differ_in_the_answer_are_no_mirrors(place, form, one, other):
    first, second = (PLACES[place].format(form.format(value)) for value in (one, other))
    assert not is_mirror(first, second)
    assert not is_mirror(second, first)


def test_the_same_sentences_under_other_headings_are_no_mirror():
    form = PLACES["within"].format("## Ferrol dose for adults\n\n{}\n\n## Ferrol dose for children\n\n{}")
    assert not is_mirror(form.format("Take one.", "Take two."), form.format("Take two.", "Take one."))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "mirror",
    [
        lambda text: text,
        lambda text: f"Mirrored by the harbour library.\n\n{text}\n\nCopied on 3 May 2024. Mirror 7 of 9.",
        lambda text: text.replace("40 mg", "**[40 mg](https://mirror.example/9)**"),
        lambda text: "\n\n".join(textwrap.fill(part, 70) for part in text.split("\n\n")),
        lambda text: text.replace("\n\n", "\n\nAdvertisement\n\n", 3),
    ],
    ids=["same", "framed", "marked up", "wrapped", "adverts"],
)
def test_a_mirror_is_known_whatever_its_frame(place, mirror):
    text = PLACES[place].format("The ferrol dose is 40 mg.")
    assert is_mirror(mirror(text), text)
