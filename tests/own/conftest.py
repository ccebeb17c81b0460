import pytest

from slgat_core.models import plugins


@pytest.fixture(autouse=True)
def no_code_is_loaded(monkeypatch):
    monkeypatch.setattr(plugins, "_plugins", {})
