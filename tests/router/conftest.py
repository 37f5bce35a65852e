import pytest

from webstack.read import sending


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    """As many as ever. Each broken page would otherwise cost a second of sleep."""
    monkeypatch.setattr(sending, "_RETRY_WAITS_SECONDS", [wait / 20 for wait in sending._RETRY_WAITS_SECONDS])
