"""Routes that list, receive and forget logins. None gives one out."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response

from webstack.core.backend import Caller
from webstack.faces.http.dialect import caller_of, stack_of
from webstack.models.base import Reply
from webstack.models.logins import AddLoginRequest, ForgetLoginsRequest, ForgottenLogins, LoginInfo, LoginList
from webstack_common.failures import Failure


def add_login_routes(
    router: APIRouter,
    respond: Callable[[Reply | Failure, Caller], Response],
    schema: Callable[[type[Reply]], dict[str, Any]],
) -> None:
    @router.get("/logins", **schema(LoginList))
    async def list_logins(http: Request) -> Response:
        """The origins that a login is kept for, and the key for handing one over."""
        return respond(await stack_of(http).logins.list(), caller_of(http))

    @router.post("/logins", **schema(LoginInfo))
    async def add_login(request: AddLoginRequest, http: Request) -> Response:
        """Keep a login that was encrypted for this server. It replaces its origin's last one."""
        return respond(await stack_of(http).logins.add(request), caller_of(http))

    @router.post("/logins/forget", **schema(ForgottenLogins))
    async def forget_logins(request: ForgetLoginsRequest, http: Request) -> Response:
        """Delete logins, and the pages that were cached with them."""
        return respond(await stack_of(http).logins.forget(request), caller_of(http))
