import pytest

from tests.support.reviews import quick_loading  # noqa: F401
from tests.support.window import Driver


@pytest.fixture
def app(qtbot, firm, quick_loading):  # noqa: F811
    driver = Driver(qtbot, firm)
    yield driver
    driver.close()
