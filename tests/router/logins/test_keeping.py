"""Logins are sealed, outlive the cache, and come back from a backup."""

import pytest

from tests.support import pages
from tests.support.logins import SECRET_TEXT, SESSION, keep_login, make_login, members_only
from tests.support.stack import open_test_stack, read
from tests.support.valkey import ValkeyServer
from webstack.logins.login import Login
from webstack.logins.parcel import Receiver, wrap
from webstack.models.logins import AddLoginRequest, ForgetLoginsRequest
from webstack.state.vault import VaultSeal
from webstack.state.vault_file import VAULT_FILE
from webstack_common.failures import Failure


async def origins(stack):
    return [login.origin for login in (await stack.logins.list()).logins]


async def test_nothing_of_it_is_readable_in_the_data_folder(site, tmp_path):
    async with open_test_stack(site, data_dir=tmp_path) as stack:
        login = await keep_login(stack, site.url(), storage={"token": SESSION})
        await read(stack, members_only(site))
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert [text for text in (SESSION, SECRET_TEXT, login.id) if text.encode() in stored] == []
    assert site.host not in (tmp_path / VAULT_FILE).read_text()
    assert (tmp_path / VAULT_FILE).stat().st_mode & 0o077 == 0
    assert SESSION not in f"{login!r} {login} {login.state.cookies}"


@pytest.mark.parametrize("is_shared", [False, True], ids=["sqlite", "valkey"])
async def test_a_full_or_purged_cache_does_not_cost_it(site, is_shared):
    with ValkeyServer() as valkey:
        async with open_test_stack(
            site, cache_max_mb=1, store_url=valkey.url if is_shared else None
        ) as stack:
            await keep_login(stack, site.url())
            for number in range(12):
                await stack.cache.put("filler", str(number), bytes(200_000), fresh_seconds=60)
            await stack.cache.purge()
            assert await origins(stack) == [site.url("")]


async def test_routers_that_share_a_valkey_share_it_its_rotation_and_its_end(site):
    with ValkeyServer() as valkey:
        shared = {"store_url": valkey.url, "limiter_url": valkey.url, "secret": "s" * 32}
        async with open_test_stack(site, **shared) as one, open_test_stack(site, **shared) as two:
            await keep_login(one, site.url())
            url = members_only(site, headers={"Set-Cookie": "extra=r0tated"})
            assert SECRET_TEXT in (await read(two, url)).markdown
            assert len((await one.logins.kept.find(site.url(""))).state.cookies) == 2
            assert [text for text in (SESSION, "r0tated") if text.encode() in valkey.contents()] == []
            assert (await one.logins.forget(ForgetLoginsRequest(site=site.url()))).cached_rows == 1
            assert (await read(two, url)).error.reason == "login_required"

            valkey.kill()
            assert not (await read(one, site.serve("/public", pages.article()))).error
            assert "does not answer" in (await one.logins.forget(ForgetLoginsRequest(site="*"))).message


@pytest.mark.parametrize("contents", ["{", '{"version": 2, "rows": {}}'])
async def test_a_file_that_cannot_be_used_is_reported_and_never_overwritten(site, tmp_path, contents):
    (tmp_path / VAULT_FILE).write_text(contents)
    async with open_test_stack(site, data_dir=tmp_path) as stack:
        assert not (await read(stack, site.serve("/", pages.article()))).error
        parcel = wrap(make_login(site.url()), stack.logins.receiver.public_key)
        assert "damaged" in (await stack.logins.add(AddLoginRequest(parcel=parcel))).message
        assert {part.name: part.state for part in (await stack.health()).components}["logins"] == "degraded"
    assert (tmp_path / VAULT_FILE).read_text() == contents


async def test_logins_of_another_secret_are_counted_and_can_be_cleared(site, tmp_path):
    async with open_test_stack(site, data_dir=tmp_path) as stack:
        await keep_login(stack, site.url())
    async with open_test_stack(site, data_dir=tmp_path, secret="s" * 32) as stack:
        assert "another secret" in (await stack.logins.list()).warnings[0]
        await stack.logins.forget(ForgetLoginsRequest(site="*"))
    assert not (tmp_path / VAULT_FILE).exists()


@pytest.mark.parametrize(
    ("typed", "count"),
    [("https://example.org/a", 1), ("Example.ORG", 3), ("example.org:8443", 1), ("app.example.org", 1)],
)
async def test_forgetting_takes_an_origin_or_a_whole_site(stack, typed, count):
    for url in ("example.org", "example.org:8443", "app.example.org", "notexample.org"):
        await keep_login(stack, url)
    assert len((await stack.logins.forget(ForgetLoginsRequest(site=typed))).origins) == count
    assert len(await origins(stack)) == 4 - count


def test_a_row_opens_only_under_its_own_id():
    seal = VaultSeal("secret")
    sealed = seal.close("https://a.test", b"payload")
    assert seal.open(seal.row_id("https://a.test"), sealed).payload == b"payload"
    assert seal.open(seal.row_id("https://b.test"), sealed) is None


def test_a_row_of_format_1_opens():
    sealed = (
        "pDxl5mftvpESz/YGJ4ZRP+arPjzmgiRw9LzbTK5OxqthXWi004+z5P/pH4Muq59WgrRQcPZ/Xu/fee78q1kVCyTqA8"
        "iEZtO9VkVLrcDIFDa/tqaTa6uF/cW+rEh79ec5VOAW1KVK3b9KkOQf7AVj3nuK5GG+DaEwoF27vVUApHOY1t+OEMgZ"
        "HMmuiOShnGczIza7DC2b661uzTeI6vbporBzLu9cyitS2Y1hKLnUSUlA+KiHnEOokcs="
    )
    row = VaultSeal("secret").open("b5f68e43a34d8d1fe1c33a0bf4e16597", sealed)
    assert Login.model_validate_json(row.payload).state.cookies[0].value == "1"


def test_a_parcel_opens_for_its_receiver_alone():
    login, receiver = make_login("example.org"), Receiver("secret")
    parcel = wrap(login, f" {receiver.public_key}\n")
    assert receiver.unwrap(f"{parcel[:70]}\r\n{parcel[70:]}") == login
    for damaged in (parcel[:-9], "webstack-login.1.", "é", receiver.public_key):
        assert isinstance(receiver.unwrap(damaged), Failure)
    assert isinstance(Receiver("another").unwrap(parcel), Failure)
    assert isinstance(wrap(login, receiver.public_key[:-3]), Failure)
