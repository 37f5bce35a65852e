"""What a caller is told when a login is missing, or no longer works."""

from dataclasses import replace

from webstack.logins.login import Login
from webstack_common.failures import BOT_WALLS, ErrorClass, Failure, Reason


def no_login(origin: str) -> Failure:
    return Failure(Reason.LOGIN_REQUIRED, f"No login is kept for {origin}. Run {_command(origin)} first.")


def signed_out_warning(login: Login) -> str:
    return (
        "The page offers to sign in, so the login may have expired, and this may be what any visitor sees. "
        f"If so, run {_command(login.origin)} again."
    )


def explain(failure: Failure, login: Login, *, is_signed_in: bool | None) -> Failure:
    """The failure of a read that carried the login. `is_signed_in` is what the site's answer showed."""
    again, reason = f"{_command(login.origin)} again.", failure.reason
    is_missing = reason in (Reason.NOT_FOUND, Reason.SOFT_404)
    is_barred = failure.rule.error_class is ErrorClass.BLOCKED
    if is_signed_in:
        if reason in (Reason.LOGIN_REQUIRED, Reason.BLOCKED_BOT):
            detail = (
                f"The login works, but the site does not show it this page. For another account, run {again}"
            )
            return replace(failure, detail=detail)
        return failure
    # Forges answer 404 for a private page, so as not to tell a stranger that it exists.
    is_signed_out = is_signed_in is False and login.is_account
    if reason is Reason.LOGIN_REQUIRED or (is_signed_out and is_missing):
        return replace(failure, reason=Reason.LOGIN_REQUIRED, detail=f"The login has expired. Run {again}")
    if reason in BOT_WALLS:
        detail = (
            f"The site turns the login away: it has expired, or holds only where it was made. Run {again}"
        )
        return replace(failure, detail=detail)
    if is_missing or is_barred:
        return replace(failure, detail=f"{failure.message} Or the login has expired: run {again}")
    return failure


def _command(origin: str) -> str:
    return f"`webstack login {origin}`"
