import json
import secrets

import pytest

from tests.images import registries


@pytest.fixture(scope="session")
def old(tmp_path_factory):
    with registries.serve(tmp_path_factory.mktemp("old"), "old-registry-password") as registry:
        yield registry


@pytest.fixture(scope="session")
def new(tmp_path_factory):
    with registries.serve(tmp_path_factory.mktemp("new"), "new-registry-password") as registry:
        yield registry


@pytest.fixture
def app():
    """The name of a repository that no registry has yet."""
    return f"team-{secrets.token_hex(4)}/app"


@pytest.fixture(autouse=True)
def log_in(monkeypatch, tmp_path, old, new):
    """log_in(*registries) sets the user's own auth file. At first it has both."""
    for name, value in registries.skopeo_environment(tmp_path).items():
        monkeypatch.setenv(name, value)

    def write(*where):
        auths = {address: entry for registry in where for address, entry in registry.login.items()}
        (tmp_path / "auth.json").write_text(json.dumps({"auths": auths}))

    write(old, new)
    return write
