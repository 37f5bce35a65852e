import subprocess
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from tests.support.pages import CHALLENGE, article
from tests.support.stack import open_test_stack, read
from webstack.digest.diff import unified_diff


def prices(team):
    return article("Prices", f"The team plan costs ${team} a month.")


async def last(stack, url, **fields):
    return await read(stack, url, compare_to="last", **fields)


@given(*[st.lists(st.sampled_from(["a", "b", "", "- c", "@@", "d\x0c"]), max_size=15)] * 2)
def test_patch_makes_the_second_text_from_the_first(old, new):
    before, after = ("".join(f"{line}\n" for line in lines) for lines in (old, new))
    diff = unified_diff(before, after)
    assert bool(diff) == (old != new)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "page")).write_text(before)
        subprocess.run(["patch", "-sF0", file], input=diff.encode(), check=True)
        assert file.read_text() == after


async def test_a_page_is_new_then_the_same_then_changed_then_removed(stack, site):
    url = site.serve("/a", prices(35))
    new, same = await last(stack, url), await last(stack, url)
    assert (new.change.status, same.change.status, same.markdown) == ("new", "same", "")
    assert "$35" in new.markdown
    changed = await last(stack, site.serve("/a", prices(39)) + "#prices")
    assert "-The team plan costs $35 a month.\n+The team plan costs $39 a month.\n" in changed.markdown
    assert (changed.change.status, changed.change.previous_at) == ("changed", same.fetched_at)
    assert "@@" not in (await read(stack, url)).markdown
    gone = await last(stack, site.serve("/a", status=404))
    assert (gone.change.status, gone.error.reason) == ("removed", "not_found")


async def test_a_wall_and_a_part_leave_the_copy_alone(stack, site):
    url = site.serve("/a", prices(35))
    await last(stack, url)
    for reply in ({"body": CHALLENGE}, {"body": "Half", "status": 206, "content_type": "text/plain"}):
        assert (await last(stack, site.serve("/a", **reply))).change is None
    assert (await last(stack, site.serve("/a", prices(35)))).change.status == "same"


async def test_a_long_diff_is_read_in_parts(stack, site):
    def rows(price):
        return site.serve("/a", "".join(f"Row {n}: {price}\n" for n in range(300)), content_type="text/plain")

    await last(stack, rows(1))
    first = await last(stack, rows(2), max_chars=1000)
    rest = await last(stack, rows(3), cursor=first.next_cursor)
    assert first.markdown + rest.markdown == unified_diff(
        *("".join(f"Row {n}: {p}\n" for n in range(300)) for p in (1, 2))
    )


async def test_two_pages_are_compared_and_a_failure_of_either_is_told(stack, site):
    old, new = site.serve("/v1", prices(35)), site.serve("/v2", prices(39))
    assert "+The team plan costs $39" in (await read(stack, new, compare_to=old)).markdown
    for other in (site.url("/gone"), "ftp://a.test"):
        assert "page to compare with" in (await read(stack, new, compare_to=other)).error.message


async def test_copies_are_sealed_kept_apart_and_outlive_the_cache_but_not_their_time(site, tmp_path, later):
    url = site.serve("/planted", prices(35))
    async with open_test_stack(site, data_dir=tmp_path, cache_max_mb=1) as stack:
        assert [(await last(stack, url, tag=tag)).change.status for tag in "aba"] == ["new", "new", "same"]
        for number in range(6):
            await read(stack, site.serve(f"/{number}", "word " * 60_000, content_type="text/plain"))
        await stack.cache.purge()
        assert (await last(stack, url, tag="a")).change.status == "same"
        assert not any(
            word in path.read_bytes()
            for path in tmp_path.glob("*.db*")
            for word in (b"planted", b"team plan")
        )
        later(91 * 86_400)
        assert (await last(stack, url, tag="a")).change.status == "new"
