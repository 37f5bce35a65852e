"""Sharing out a call's time, so that one request that hangs leaves some for the others."""

import anyio


def within_share(share: float) -> anyio.CancelScope:
    """Of the time left."""
    return anyio.move_on_after((anyio.current_effective_deadline() - anyio.current_time()) * share)
