import pytest

from webstack_common.page.settle import PageState, Settling

SHORT = {"chars": 60, "prose": 60}
FULL = {"chars": 3000, "prose": 2500}


def settles_at(changes):
    """When a page is taken, given what changes at which second. None if not within a minute."""
    settling = Settling()
    state = dict.fromkeys(("chars", "prose", "elements", "document"), 0)
    state |= {"status": 200, "placeholder": False, "parsing": False, "active": True, "working": False}
    for tick in range(240):
        state |= changes.get(tick / 4, {})
        if settling.is_settled(PageState(**state), tick / 4):
            return tick / 4
    return None


@pytest.mark.parametrize(
    ("changes", "second"),
    [
        pytest.param({0: {"active": False}}, 0, id="no scripts"),
        pytest.param({0: FULL}, 0.25, id="full and idle"),
        pytest.param({0: SHORT}, 0.5, id="short and idle"),
        pytest.param({n: {"document": n, "working": True} for n in range(60)}, 6, id="endless reloads"),
        pytest.param({}, 4, id="empty and idle"),
        pytest.param({0: {**FULL, "working": True}}, 3, id="full with a request"),
        pytest.param({0: {**FULL, "working": True, "only_timers": True}}, 1.25, id="full with a timer"),
        pytest.param({0: {**SHORT, "working": True, "only_timers": True}}, 5, id="short with a timer"),
        pytest.param({0: {"working": True}}, 12, id="empty with a poll"),
        pytest.param({0: {**SHORT, "placeholder": True}, 3: {**FULL, "placeholder": False}}, 3.25, id="late"),
        pytest.param(
            {0: {"chars": 900, "working": True}, 4: {**FULL, "working": False}}, 4.25, id="only links"
        ),
        pytest.param(
            {0: {**SHORT, "status": 403, "working": True}, 9: {**FULL, "status": 200, "working": False}},
            9.25,
            id="challenge",
        ),
        pytest.param(
            {0: {**FULL, "working": True}, 2: {"document": 1, **SHORT}}, 7, id="a new document starts afresh"
        ),
        pytest.param(
            {n: {**SHORT, "chars": 60 + n % 2, "working": True} for n in range(60)}, 5, id="a clock"
        ),
        pytest.param(
            {n: {**FULL, "chars": 3000 + 99 * n, "working": True} for n in range(60)}, 10, id="a feed"
        ),
        pytest.param(
            {n: {**FULL, "chars": 3000 + 99 * n, "parsing": True} for n in range(60)},
            None,
            id="still arriving",
        ),
    ],
)
def test_when_a_page_is_taken(changes, second):
    assert settles_at(changes) == second
