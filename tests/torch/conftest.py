import pytest

import sizevars.inductor


@pytest.fixture
def adapter():
    sizevars.inductor.install()
    yield sizevars.inductor
    sizevars.inductor.uninstall()
