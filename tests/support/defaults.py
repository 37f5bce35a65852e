"""`webstack serve` as a new user has it: every tier, and politeness on."""

import os
from contextlib import contextmanager
from unittest import mock

from tests.support.dns import Dns
from tests.support.internet import AUTHORITY
from tests.support.server import run_server


@contextmanager
def run_default_server(*sites, **settings):
    """Sets only what loopback needs: every name leads there, these sites are allowed, our CA is trusted.

    Commands that are run with its `env` have the same settings and data folder.
    """
    with (
        Dns(default=["127.0.0.1"]) as dns,
        AUTHORITY.cert_pem.tempfile() as authority,
        mock.patch.dict(os.environ, SSL_CERT_FILE=authority),
        run_server(
            *sites, dns_servers=[dns.address], tiers=None, site_gap_seconds=None, **settings
        ) as server,
    ):
        yield server
