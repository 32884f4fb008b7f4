import pytest

from tests.support.window import Driver


@pytest.fixture
def app(qtbot, firm):
    driver = Driver(qtbot, firm)
    yield driver
    driver.close()
