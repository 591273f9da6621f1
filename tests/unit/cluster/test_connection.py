# SPDX-License-Identifier: GPL-3.0-or-later
"""Which cluster a task talks to, as whom, and through what."""

import json

import pytest
from ansible_collections.knops.knative.plugins.module_utils._cluster import retry
from ansible_collections.knops.knative.plugins.module_utils._cluster.login import connection, proxies
from ansible_collections.knops.knative.plugins.module_utils._cluster.login.login import Login
from ansible_collections.knops.knative.plugins.module_utils._cluster.notices import Notices
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from ansible_collections.knops.knative.plugins.module_utils._kinds import api


def kubeconfig(name, user=None):
    return {
        "current-context": name,
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": f"{name}-ns"}}],
        "clusters": [{"name": name, "cluster": {"server": f"https://{name}.example", "certificate-authority": "ca"}}],
        "users": [{"name": name, "user": user or {"token": f"token-of-{name}"}}],
    }


@pytest.fixture
def files(tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).write_text(json.dumps(kubeconfig(name)))
    return {name: str(tmp_path / name) for name in ("old", "new")}


STRAY = {"K8S_AUTH_HOST": "https://stray.example", "K8S_AUTH_API_KEY": "stray", "K8S_AUTH_CONTEXT": "stray"}


def where(params, environ):
    context = connection.resolve(params, environ)
    return context.cluster["server"], context.user.get("token")


def test_variables_count_only_where_the_task_names_no_cluster(files):
    environ = STRAY | {"KUBECONFIG": f"{files['old']}:{files['new']}"}

    assert where({"kubeconfig": files["new"]}, environ) == ("https://new.example", "token-of-new")
    assert where({"host": "given.example"}, environ) == ("https://given.example", None)
    assert where({"context": "new"}, environ) == ("https://new.example", "token-of-new")
    assert where({}, environ) == ("https://stray.example", "stray")
    assert where({}, {"KUBECONFIG": environ["KUBECONFIG"]}) == ("https://old.example", "token-of-old")


def test_a_kubeconfigs_paths_start_at_its_folder(files, tmp_path):
    context = connection.resolve({"kubeconfig": files["old"]}, {})

    assert (context.cluster["certificate-authority"], context.namespace) == (str(tmp_path / "ca"), "old-ns")


@pytest.mark.parametrize(
    "given",
    [
        "users:\n- user: {token: hunter2\n  x: [",
        "hunter2" * 100,
        {"users": "hunter2"},
        kubeconfig("a", {"token": "hunter2\nrest"}),
        kubeconfig("a", {"client-key-data": "hunter2"}),
    ],
)
def test_no_error_quotes_a_credential(given):
    with pytest.raises(KnopsError) as error:
        Login(connection.resolve({"kubeconfig": given}, {}), Notices()).current()

    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("server", "exempt", "is_proxied"),
    [
        ("api.corp.example", "", True),
        ("api.corp.example", "corp.example", False),
        ("api.corp.example", " .CORP.example ", False),
        ("api.notcorp.example", "corp.example", True),
        ("api.corp.example:6443", "api.corp.example:443", True),
        ("api.corp.example:6443", "api.corp.example:6443", False),
        ("10.1.2.3", "10.0.0.0/8", False),
        ("11.1.2.3", "10.0.0.0/8", True),
        ("[fd00::1]:6443", "fd00::/8", False),
        ("api.corp.example", "*", False),
        ("127.0.0.1:6443", "", False),
    ],
)
def test_no_proxy(server, exempt, is_proxied):
    chosen = proxies.choose({"server": f"https://{server}"}, {"https_proxy": "gate:3128", "NO_PROXY": exempt})

    assert chosen == ("http://gate:3128" if is_proxied else "")


@pytest.mark.parametrize(
    ("status", "reason", "detail", "again"),
    [
        (0, "", "reset", True),
        (429, "TooManyRequests", "", True),
        (500, "InternalError", "failed calling webhook", True),
        (500, "", 'admission webhook "policy" denied the request', False),
        (409, "Conflict", "", True),
        (409, "AlreadyExists", "", False),
        (403, "Forbidden", "", False),
        (422, "Invalid", "", False),
    ],
)
def test_what_is_tried_again(status, reason, detail, again):
    assert retry.Failure(status, reason, detail).is_passing == again


def test_retry_after_is_honoured_up_to_a_minute():
    assert [retry.pause(retry.Failure(429, "", "", asked), 1) for asked in ("7", "86400")] == [7, 60]


def test_a_name_never_leaves_its_place_in_a_url():
    assert api.CONFIG_MAP.path("..", "a/b?c") == "/api/v1/namespaces/%252E%252E/configmaps/a%2Fb%3Fc"
