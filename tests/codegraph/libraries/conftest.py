import pytest

_PLACES = """VIRTUAL_ENV CONDA_PREFIX UV_PROJECT_ENVIRONMENT POETRY_CACHE_DIR POETRY_VIRTUALENVS_PATH
    GOPATH GOMODCACHE CARGO_HOME"""


@pytest.fixture(autouse=True)
def _no_real_packages(monkeypatch):
    for variable in _PLACES.split():
        monkeypatch.delenv(variable, raising=False)
