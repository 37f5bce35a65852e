"""Wikimedia Enterprise: an article by its title, for an operator with an account."""

import re
import time
from typing import Any
from urllib.parse import quote, unquote

from pydantic import SecretStr

from webstack.read.adapters.call import Call
from webstack.read.adapters.errors import Failed, anchor
from webstack.read.adapters.service import Service
from webstack_common.failures import Failure, Reason

REFUSED = Failure(
    Reason.LOGIN_REQUIRED,
    "Wikimedia Enterprise refused the login, so the public page was read."
    " The operator should check WEBSTACK_WIKIMEDIA_USERNAME and WEBSTACK_WIKIMEDIA_PASSWORD.",
)

_AUTH = Service("https://auth.enterprise.wikimedia.com/v1", is_documented=True)
_API_URL = "https://api.enterprise.wikimedia.com/v2"
_FIELDS = ["name", "url", "date_modified", "namespace.identifier", "article_body.html"]
_REFUSING = (400, 401, 403, 404, 422)
_REFRESH_TOKEN_SECONDS = 90 * 86_400
_EARLY_SECONDS = 300  # A token must outlive the request that carries it.
_REFUSED_SECONDS = 900  # A wrong password, sent with every read, could lock the account.


async def article(call: Call, title: str) -> Any:
    language, *_, project, _ = call.target.host.split(".")
    wiki = language.replace("-", "_") + re.sub("^wikipedia$", "wiki", project)
    path = f"/articles/{quote(unquote(title).replace(' ', '_'), safe='')}"
    request = {"filters": [{"field": "is_part_of.identifier", "value": wiki}], "fields": _FIELDS, "limit": 1}

    async def ask(token: str) -> Any:
        api = Service(_API_URL, is_documented=True, bearer=SecretStr(token))
        return anchor(await call.json(api, path, body=request), list)[0]

    token = await _access_token(call)
    try:
        return await ask(token)
    except Failed as error:
        if error.failure.origin_status != 401:
            raise
    return await ask(await _access_token(call, revoked=token))


async def _access_token(call: Call, revoked: str = "") -> str:
    """Tokens are kept sealed, since an account may hold only 90, and each command is a new process."""
    username, password = call.settings.wikimedia_account
    memory, account = call.tools.memory, f"wikimedia {username} {password}"
    async with call.spaced("wikimedia-login", 0):
        held = await memory.tokens(account)
        if held.get("refused"):
            raise Failed(REFUSED)
        if held and held["access_token"] != revoked and held["expires_at"] > time.time():
            return str(held["access_token"])
        renewal = {"username": username, "refresh_token": held.get("refresh_token")}
        granted = (held and await _grant(call, "/token-refresh", renewal)) or await _grant(
            call, "/login", {"username": username, "password": password}
        )
        if not granted:
            await memory.keep_tokens(account, {"refused": True}, _REFUSED_SECONDS)
            raise Failed(REFUSED)
        tokens = {
            "access_token": anchor(granted["access_token"], str),
            "refresh_token": granted.get("refresh_token") or held.get("refresh_token"),
            "expires_at": time.time() + granted["expires_in"] - _EARLY_SECONDS,
        }
        await memory.keep_tokens(account, tokens, _REFRESH_TOKEN_SECONDS)
        return str(tokens["access_token"])


async def _grant(call: Call, path: str, body: dict[str, Any]) -> Any:
    """None if it is refused."""
    try:
        return await call.json(_AUTH, path, body=body)
    except Failed as error:
        if error.failure.origin_status in _REFUSING:
            return None
        raise
