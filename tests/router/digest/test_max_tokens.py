import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.tokenizers import real_tokens
from webstack.digest.allowance import Allowance, share_fairly
from webstack.digest.excerpt import excerpt
from webstack.digest.tokenizer import count_tokens
from webstack_common.wire import Document

LINES = {
    "English": "The ferry leaves the harbour at dawn, and most of the passengers sleep through the crossing.",
    "Dutch": "De veerboot vertrekt bij het ochtendgloren, hoewel de scheepsbemanning nog slaapt.",
    "Finnish": "Lautta lähtee satamasta aamunkoitteessa, ja useimmat matkustajat nukkuvat.",
    "German": "Die Fährschifffahrtsgesellschaft ändert frühmorgens ihre Beförderungsbedingungen.",
    "Turkish": "Feribot şafakta limandan ayrılıyor ve yolcuların çoğu uyuyakalmış oluyor.",
    "Welsh": "Mae'r fferi'n gadael yr harbwr gyda'r wawr, ac mae'r rhan fwyaf o'r teithwyr yn cysgu.",
    "Hindi": "नौका भोर में बंदरगाह से निकलती है और अधिकतर यात्री सोते हैं।",
    "Thai": "เรือข้ามฟากออกจากท่าตอนรุ่งสางและผู้โดยสารส่วนใหญ่หลับ",
    "Amharic": "ጀልባው ጎህ ሲቀድ ከወደቡ ይነሳል።",
    "rare Han": "龘靐齉𠮷𩸽鬱鑫犇，",
    "code": "for (int i = 0; i < n; ++i) {\n\tsum += a[i] * b[i]; // <|endoftext|>\n}",
    "URL": "https://example.com/a/9f8e7d6c5b4a?id=Xk3Zq9&utm=b%20c#L10-L42",
    "digits": "| 2019 | 4,512.75 | -0.31 | 88% |",
    "emoji": "👩‍👩‍👧‍👦 🏴󠁧󠁢󠁷󠁬󠁳󠁿 🫠 ⛴️",
    "random letters": "mhwp ofcb yrts wmfh pcoy btrs",
}


def page(line):
    return Document(markdown="".join(f"## Part {n}\n\n{line} pier {line}\n\n" for n in range(25)))


@pytest.mark.parametrize("kind", LINES)
@pytest.mark.parametrize("tokens", [1, 9, 60, 400])
def test_no_part_or_passage_passes_max_tokens(kind, tokens):
    document, allowance = page(LINES[kind]), Allowance(10**6, tokens)
    first = excerpt(document, allowance)
    for part in (
        first,
        excerpt(document, allowance, cursor=first.next_cursor),
        excerpt(document, allowance, query="pier"),
    ):
        assert real_tokens(part.markdown) <= tokens
        assert part.markdown or tokens < 9


@pytest.mark.parametrize("query", [None, "pier"])
def test_english_gets_nearly_all_of_its_budget(query):
    assert real_tokens(excerpt(page(LINES["English"]), Allowance(10**6, 800), query=query).markdown) > 700


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.lists(
        st.text(max_size=8) | st.sampled_from(["\n", "\n\n", "# ", " pier ", ". ", "```\n", "|", "  "]),
        max_size=40,
    ).map("".join),
    st.integers(1, 40),
    st.sampled_from([None, "pier"]),
)
def test_no_text_passes_max_tokens(text, tokens, query):
    assert (
        real_tokens(excerpt(Document(markdown=text), Allowance(10**6, tokens), query=query).markdown)
        <= tokens
    )


@pytest.mark.parametrize("kind", ["Dutch", "code", "digits", "rare Han"])
def test_a_long_text_is_counted_exactly(kind):
    text = LINES[kind] * (50_000 // len(LINES[kind]))
    assert count_tokens(text) == real_tokens(text)


def test_a_text_with_no_break_is_never_counted_low():
    text = LINES["Thai"] * 900
    assert 0 <= count_tokens(text) - real_tokens(text) < 30


def test_pages_that_fit_together_all_come_whole():
    texts = [LINES["English"], LINES["Thai"] * 20, LINES["Dutch"] * 5]
    shares = share_fairly(Allowance(10**6, sum(map(real_tokens, texts))), texts)
    assert all(share.fits(text) for share, text in zip(shares, texts, strict=True))
