# SPDX-License-Identifier: GPL-3.0-or-later
import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.read import read_bundle
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError


@pytest.fixture
def save(tmp_path):
    def saved(content, name="in.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return saved


@pytest.fixture
def read(save):
    return lambda content, name="in.yaml": read_bundle(save(content, name))


@pytest.fixture
def refusal(save):
    """The message with which this content is refused: one line that names the file."""

    def refused(content, name="in.yaml"):
        path = save(content, name)
        with pytest.raises(KnopsError) as caught:
            read_bundle(path)
        message = str(caught.value)
        assert path in message and "\n" not in message
        return message

    return refused
