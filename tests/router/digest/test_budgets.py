import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webstack.digest.allowance import Allowance, share_by_rank, share_fairly
from webstack.digest.tokens import estimate_tokens

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

# Each with the larger of its counts by cl100k_base and o200k_base.
COUNTED = [
    ("The ferry leaves the harbour at dawn, and most of the passengers sleep through the crossing.", 18),
    ("渡轮在黎明时分离开港口，大多数乘客在航行途中都在睡觉。", 37),
    ("フェリーは夜明けに港を出て、乗客の多くは航海中ずっと眠っている。", 37),
    ("여객선은 새벽에 항구를 떠나고 승객 대부분은 잠을 잔다.", 36),
    ("Паром выходит из гавани на рассвете, и почти все пассажиры спят.", 29),
    ("تغادر العبارة الميناء عند الفجر وينام معظم الركاب.", 33),
    ("नौका भोर में बंदरगाह से निकलती है और अधिकतर यात्री सोते हैं।", 61),
    ("เรือข้ามฟากออกจากท่าตอนรุ่งสางและผู้โดยสารส่วนใหญ่หลับ", 52),
    ("for (int i = 0; i < n; ++i) {\n    sum += a[i] * b[i];\n}\n", 27),
    ("| 2019 | 4,512.75 | -0.31 | 88% |\n| 2020 | 3,907.10 | 1.02 | 91% |", 42),
    ("https://example.com/a/9f8e7d6c5b4a?id=Xk3Zq9&utm=b%20c#L10-L42", 35),
]


@pytest.mark.parametrize(("text", "tokens"), COUNTED)
def test_the_estimate_errs_high_but_not_wildly(text, tokens):
    assert tokens <= estimate_tokens(text) <= 1.7 * tokens


@seeded
@given(st.text(), st.text())
def test_the_estimate_grows_with_the_text_and_adds_up(first, second):
    assert estimate_tokens(first) <= estimate_tokens(first + second)
    assert estimate_tokens(f"{first}\n{second}") <= estimate_tokens(first) + estimate_tokens(f"\n{second}")


@pytest.mark.parametrize(("character", "tokens"), [("7", 1), ("🦀", 3)])
def test_a_long_text_is_priced_in_full(character, tokens):
    assert estimate_tokens(character * 100_001) == tokens * 100_001


def test_what_a_short_page_leaves_goes_to_the_long_ones():
    shares = share_fairly(Allowance(1000), ["a" * 5000, "a" * 100, "", "a" * 5000])
    assert [share.chars for share in shares] == [450, 100, 0, 450]


def test_shares_fall_with_the_root_of_the_rank():
    first, _, _, fourth = share_by_rank(Allowance(10_000), ["a" * 10_000] * 4)
    assert first.chars == pytest.approx(2 * fourth.chars, abs=2)


@seeded
@given(
    st.sampled_from([share_fairly, share_by_rank]),
    st.builds(Allowance, st.integers(1, 300), st.none() | st.integers(1, 300)),
    st.lists(st.text(max_size=100), max_size=8),
)
def test_shares_never_add_up_to_more_than_the_whole(share, total, texts):
    shares = share(total, texts)
    assert len(shares) == len(texts)
    assert sum(part.chars for part in shares) <= total.chars
    assert total.tokens is None or sum(part.tokens for part in shares) <= total.tokens


def test_digest_loads_no_numerical_library_and_no_tokenizer():
    script = (
        "import sys, webstack.digest.page_search;"
        "sys.exit(bool({'numpy', 'onnxruntime', 'tiktoken'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
