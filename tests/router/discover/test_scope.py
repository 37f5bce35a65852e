import pytest
from pydantic import ValidationError

from webstack.discover.scope import Scope, page_key
from webstack.discover.traps import is_calendar
from webstack.models.scope import ScopeRequest
from webstack.read.target import parse_target
from webstack_common.sites import SiteList


def why_not(url, **fields):
    scope = Scope(ScopeRequest(**fields), parse_target("pools.org/docs/"), SiteList(["dark.pools.org"]))
    return scope.why_not(parse_target(url if "//" in url else f"https://pools.org{url}"))


@pytest.mark.parametrize(
    ("url", "fields", "reason"),
    [
        ("http://www.pools.org/docs/a", {}, None),
        ("/docs-old/a", {}, "outside_folder"),
        ("/docs-old/a", {"whole_site": True}, None),
        ("https://notpools.org/docs/a", {"include_subdomains": True}, "other_site"),
        ("https://api.pools.org/docs/a", {}, "subdomain"),
        ("https://dark.pools.org/docs/a", {"include_subdomains": True}, "blackout"),
        ("https://api.pools.org/docs/a", {"include_subdomains": True, "exclude_hosts": "^api"}, "excluded"),
        ("/docs/a.PNG", {}, "not_a_page"),
        ("/docs/a?print=1", {"include_paths": "^/docs/a$"}, None),
        ("/docs/a?print=1", {"exclude_paths": "print=1"}, "excluded"),
        ("/docs/a", {"exclude_paths": [""]}, None),
        ("/docs/b", {"include_paths": "^/docs/a"}, "not_included"),
        ("/docs/caf%C3%A9", {"include_paths": "café"}, None),
        ("/docs/a", {"include_paths": "^https://pools", "match_whole_url": True}, None),
        ("/docs/a/b/a/b/a/b/a/b", {}, "endless"),
        ("/docs/a/b/a/b/a/b/a/b", {"include_endless": True}, None),
        ("/docs/1/1/1/1", {}, None),
        (f"/docs/{'a' * 5000}!", {"include_paths": "(a+)+$"}, "not_included"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_each_link_has_its_reason(url, fields, reason):
    assert why_not(url, **fields) == reason


@pytest.mark.parametrize("pattern", ["*.pdf", "^(?!/blog)", "((a{1000}){1000}){1000}"])
def test_a_pattern_that_cannot_run_in_linear_time_is_refused(pattern):
    with pytest.raises(ValidationError, match="regular expression"):
        ScopeRequest(include_paths=[pattern])


def test_one_page_has_one_key():
    def keys(*urls):
        return {page_key(parse_target(url)) for url in urls}

    same = ("http://www.a.org/d", "a.org/d/index.html#top", "a.org/d/;jsessionid=A1", "a.org/d?PHPSESSID=9")
    assert keys(*same, "a.org/d/?sid=0123456789abcdef0123") == {"a.org/d"}
    assert len(keys("a.org/d?sid=12", "a.org/d?sid=13", "a.org/d#/route", "a.org/D", "a.org/d")) == 5


def test_a_calendar_names_a_date_and_nothing_more():
    calendars = ["/events/2031/05/", "/e?month=5&year=2031", "/day/2031-05-02.html", "/calendar?p=77"]
    others = ["/2024/05/a-title", "/news/2024/05/123456", "/page/2024", "/release-15-2.html", "/calendar/api"]
    assert [path for path in calendars + others if is_calendar(parse_target(f"a.org{path}"))] == calendars
