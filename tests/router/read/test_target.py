import pytest
from hypothesis import given
from hypothesis import strategies as st

from webstack.read.raw import raw_url
from webstack.read.target import Target, follow, parse_target
from webstack_common.failures import Reason

PAGE = "https://example.com/news/tide-pools-at-night"
VIDEO = "https://www.youtube.com/watch?v=abcdefghijk"


@pytest.mark.parametrize(
    ("link", "clean"),
    [
        ("example.com/news/tide-pools-at-night", PAGE),
        (f"  <{PAGE}>\n", PAGE),
        (f'\ufeff"{PAGE}"\u00a0', PAGE),
        (f"[Tide pools]({PAGE})", PAGE),
        ("HTTPS://EXAMPLE.com:443/news/./tide-pools-at-night#crabs", PAGE),
        (f"{PAGE}?utm_source=a&fbclid=b&GCLID=c", PAGE),
        (f"https://www.google.co.uk/url?sa=t&url={PAGE}%3Futm_medium%3Dx", PAGE),
        (f"https://l.facebook.com/l.php?u={PAGE}&h=1", PAGE),
        (f"//duckduckgo.com/l/?uddg={PAGE}&rut=1", PAGE),
        ("https://www.google.com/amp/s/example.com/news/tide-pools-at-night", PAGE),
        ("https://example-com.cdn.ampproject.org/c/s/example.com/news/tide-pools-at-night", PAGE),
        ("youtu.be/abcdefghijk?si=x&t=5", VIDEO),
        ("https://m.youtube.com/shorts/abcdefghijk", VIDEO),
        ("https://www.youtube-nocookie.com/embed/abcdefghijk", VIDEO),
        ("example.com:8443/a b", "https://example.com:8443/a%20b"),
        ("https://bücher.example/straße", "https://xn--bcher-kva.example/stra%C3%9Fe"),
        ("https://example.com/?z=1&sig=a%2fb&utm_id=1&a=", "https://example.com/?z=1&sig=a%2fb&a="),
        ("http://0x7f.1/", "http://127.0.0.1/"),
    ],
)
def test_the_clean_url_is_requested(link, clean):
    assert parse_target(link).url == clean


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (f"{PAGE}?b=2&a=1", f"{PAGE}?a=1&b=2"),
        ("https://example.com/%7euser/%c3%a9", "https://example.com/~user/é"),
        ("https://example.com/?", "https://example.com"),
    ],
)
def test_equivalent_links_share_a_key(one, other):
    assert parse_target(one).key == parse_target(other).key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://example.com/#/a", "https://example.com/#/b"),
        (f"{PAGE}/amp", PAGE),
        (f"{PAGE}?amp=1", PAGE),
        (f"{PAGE}?utm_zone=33", PAGE),
        (f"{PAGE}?hsa_plan=2", PAGE),
        ("https://example.com/torch.cuda.amp.html", "https://example.com/torch.cuda.html"),
        ("https://example.com/blog/tag/amp/", "https://example.com/blog/tag/"),
        ("https://amp.example.com/news/tide-pools-at-night", PAGE),
        ("https://example.com/guitars/amp", "https://example.com/guitars"),
        ("https://example.com/?a=1&a=2", "https://example.com/?a=2&a=1"),
        ("https://example.com/?ref=main", "https://example.com/?ref=dev"),
        ("https://example.com/A", "https://example.com/a"),
        ("https://example.com/a%2Fb", "https://example.com/a/b"),
        ("https://amp.dev/blog/a-b-c", "https://dev/blog/a-b-c"),
        (f"https://example.com/url?q={PAGE}", PAGE),
    ],
)
def test_different_pages_do_not(one, other):
    assert parse_target(one).key != parse_target(other).key


@pytest.mark.parametrize(
    "link",
    [
        *(
            "file:///etc/hosts",
            "data:text/html,hi",
            "ftp://example.com/a",
            "javascript:void(0)",
            "",
            "two words",
            "/a",
            "example.com:0/a",
        ),
        *("https://me:pw@example.com/", "https://example.com/" + "a" * 9000, "http://", "http://./"),
    ],
    ids=lambda link: link[:30],
)
def test_what_is_not_a_web_url_is_refused(link):
    assert parse_target(link).reason is Reason.INVALID_URL


@pytest.mark.parametrize("host", ["127.0.0.3", "[::1]", "www.example.co.uk"])
def test_a_relative_redirect_stays_on_its_site(host):
    target = parse_target(f"http://{host}:8080/a")
    assert follow(target, "/b").site == follow(target, "b?c").site == target.site


def test_a_target_knows_its_site_and_hides_its_secrets():
    target = parse_target("https://a.b.example.co.uk/PLANTED?k=PLANTED#PLANTED")
    assert (target.site, target.fragment) == ("example.co.uk", "PLANTED")
    assert "PLANTED" not in repr(target)


def test_a_github_blob_is_read_from_the_raw_host():
    assert (
        raw_url("https://github.com/o/r/blob/a/b/c.py?plain=1")
        == "https://raw.githubusercontent.com/o/r/a/b/c.py"
    )
    assert raw_url("https://github.com/o/r/issues/1") is None


@given(st.sampled_from(["", "https://", "https://a.example/", "a.example/?", "youtu.be/"]), st.text())
def test_any_text_parses_or_is_refused_and_parsing_is_stable(prefix, text):
    target = parse_target(prefix + text)
    if isinstance(target, Target):
        assert parse_target(target.url).key == target.key
    else:
        assert target.reason is Reason.INVALID_URL
