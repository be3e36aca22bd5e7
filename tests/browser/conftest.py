import pytest

from tests.browser.serving import Visitor, serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(folder=tmp_path_factory.mktemp("elsewhere")) as running:
        yield running


@pytest.fixture
def visitor(server, page):
    """Somebody new, on the Start page."""
    return Visitor(page, server.url).arrive()
