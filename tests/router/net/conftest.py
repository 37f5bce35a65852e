import pytest

from tests.support.dns import Dns


@pytest.fixture
def dns():
    with Dns() as dns:
        yield dns
