# SPDX-License-Identifier: GPL-3.0-or-later
"""Logins that expire, prompt or cannot be saved, and options of a task that kubectl does not have."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from ansible_collections.knops.knative.plugins.module_utils._cluster import notices
from ansible_collections.knops.knative.plugins.module_utils._cluster.login import exec_plugin, saved_tokens
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError

from tests.connections import servers


def version(cluster):
    return cluster.read("/version", "read the version")


def test_saving_changes_only_the_tokens(world):
    old = world.oidc()["id-token"]
    real, text = world.folder / "real", "# mine\n" + yaml.safe_dump(world.document(), indent=4)
    real.write_text(text)
    real.chmod(0o640)
    world.path.symlink_to(real)

    assert world.knops(), world.error

    new = world.api.requests[0].headers["Authorization"].removeprefix("Bearer ")
    assert real.read_text() == text.replace(old, new).replace("refresh-0", "refresh-1")
    assert (real.stat().st_mode & 0o777, world.path.is_symlink(), world.warnings) == (0o640, True, [])
    assert {path.name for path in world.folder.iterdir()} == {"ca.pem", "config", "real"}


def test_tokens_are_saved_in_the_file_that_holds_the_user(world):
    world.oidc()
    document = world.document()
    world.file("users", json.dumps({"users": document.pop("users")}))
    world.file("config", json.dumps(document))

    assert world.knops(kubeconfig=f"{world.path}:{world.folder}/users"), world.error

    assert json.loads(world.path.read_text()) == document
    assert "refresh-1" in (world.folder / "users").read_text()


def test_connections_that_share_a_login_refresh_it_once(world):
    world.oidc()
    clusters = [world.connect() for _ in range(4)]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(version, clusters))

    assert world.provider.refreshes == 1


def test_no_token_is_spent_while_the_kubeconfig_is_locked(world, monkeypatch):
    monkeypatch.setattr(saved_tokens, "LOCK_SECONDS", 0.1)
    world.oidc()
    lock = world.folder / world.file("config.lock", "")

    assert not world.knops()
    assert str(lock) in world.error
    assert world.provider.requests == []

    lock.unlink()
    assert world.knops(), world.error


def test_a_token_that_cannot_be_saved_is_used_with_a_warning(world):
    world.oidc()
    world.cluster["certificate-authority"] = str(world.folder / "ca.pem")

    assert world.knops(kubeconfig=world.document()), world.error

    (warning,) = world.warnings
    assert "is not saved, since the kubeconfig was given as content" in warning


def test_a_run_keeps_its_own_tokens_where_the_file_takes_none(world, monkeypatch):
    def full(path, *_arguments, **_options):
        raise KnopsError(f"Cannot write {path}")

    monkeypatch.setattr(saved_tokens.disk, "replace", full)
    world.oidc()
    world.provider.lifetime = 5
    world.api.answer = lambda _request: (200, {}) if world.provider.refreshes == 2 else servers.status(401, "no")

    assert world.knops(), world.error
    assert f"{world.path} cannot be written" in world.warnings[0]


def test_a_new_refresh_token_is_saved_though_no_id_token_came(world):
    world.oidc()
    usual = world.provider.answer
    world.provider.answer = lambda request: (200, usual(request)[1] | {"id_token": None})

    assert not world.knops()
    assert "no id_token" in world.error
    assert "refresh-1" in world.path.read_text()


def test_a_providers_refusal_quotes_no_token(world):
    world.oidc()["refresh-token"] = "refresh-spent"

    assert not world.knops()
    assert "400 (invalid_grant)" in world.error
    assert "refresh-spent" not in world.error


def test_a_provider_that_is_not_trusted_is_told_nothing(world):
    del world.oidc()["idp-certificate-authority-data"]

    assert not world.knops()
    assert "idp-certificate-authority" in world.error
    assert world.provider.requests == []


def test_a_retired_provider_still_works(world):
    world.user = {"auth-provider": {"name": "gcp", "config": {"access-token": "from-gcp"}}}

    assert world.knops(), world.error
    assert world.seen()["authorization"] == "Bearer from-gcp"


def test_a_prompt_is_shown_while_the_plugin_waits_for_it_to_be_followed(world):
    progress = world.folder / world.file("progress", "")
    code = f"""
print("Enter the code ABCD", file=sys.stderr, flush=True)
while "ABCD" not in open({str(progress)!r}).read():
    time.sleep(0.05)
"""
    world.user = {"exec": world.plugin(code)}

    with notices.collecting(str(progress)):
        assert version(world.connect())

    assert progress.read_text().endswith("of context one says: Enter the code ABCD\n")


def test_a_prompt_that_nobody_follows_ends_the_run_once_for_all_threads(world, monkeypatch):
    monkeypatch.setattr(exec_plugin, "WAIT_SECONDS", 2)
    world.user = {"exec": world.plugin("print('Enter the code ABCD', file=sys.stderr, flush=True); time.sleep(600)")}
    cluster = world.connect()

    with ThreadPoolExecutor(4) as pool:
        errors = [future.exception() for future in [pool.submit(version, cluster) for _ in range(4)]]

    assert all("no answer in 2 s. Enter the code ABCD. Log in first" in str(error) for error in errors)
    assert len(world.plugin_runs) == 1


def test_a_browser_that_outlives_the_plugin_is_not_awaited(world):
    closed = world.folder / "closed"
    code = f"""
if not os.fork():
    while not os.path.exists({str(closed)!r}):
        time.sleep(0.05)
    os._exit(0)
"""
    world.user = {"exec": world.plugin(code)}
    world.callback(closed.touch)

    assert world.knops(), world.error


def test_a_missing_plugin_shows_its_install_hint(world):
    world.user = {"exec": world.plugin(command="./missing", installHint="Get it\nfrom the platform team.")}

    assert not world.knops()
    assert "No such file or directory. Get it from the platform team. Check" in world.error


def test_a_renewal_may_fail_until_the_token_has_expired(world, monkeypatch):
    start = time.time()
    end = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(start + 600))
    world.user = {"exec": world.plugin(f"status['expirationTimestamp'] = {end!r}\nif runs > 1: sys.exit('down')")}
    with notices.collecting(None) as told:
        cluster = world.connect()
    version(cluster)

    monkeypatch.setattr(time, "time", lambda: start + 585)
    assert version(cluster) and version(cluster)
    assert len(world.plugin_runs) == 2
    assert "down. The run went on" in next(iter(told.warnings))

    monkeypatch.setattr(time, "time", lambda: start + 601)
    with pytest.raises(KnopsError, match="down"):
        version(cluster)


def test_a_rotated_token_file_is_read_again_after_other_failures(world):
    world.user = {"tokenFile": world.file("token", "old")}

    def answer(request):
        world.file("token", "new")
        if len(world.api.requests) <= 2:
            return servers.status(429, "slow down")
        return (200, {}) if request.headers["Authorization"] == "Bearer new" else servers.status(401, "Unauthorized")

    world.api.answer = answer

    assert world.knops(), world.error
    assert len(world.api.requests) == 4


@pytest.mark.parametrize("named", [["host", "api_key"], ["kubeconfig", "host"], ["kubeconfig", "api_key"]])
def test_a_task_that_names_an_http_host_or_the_token_sends_it_with_a_warning(world, named):
    world.serve(None)
    options = {"host": world.api.url, "api_key": "plain", "kubeconfig": str(world.path)}

    assert world.knops(**{name: options[name] for name in named}), world.error

    assert world.seen()["authorization"] == "Bearer plain"
    assert ["without encryption" in warning for warning in world.warnings] == [True]


def test_a_token_that_is_withheld_is_named(world):
    world.serve(None)

    assert world.knops(), world.error
    assert ["are not sent" in warning for warning in world.warnings] == [True]


def test_the_tasks_proxy_heeds_the_variable_and_its_no_proxy_undoes_any(world):
    world.cluster["proxy-url"] = url = world.start_proxy("http")
    world.environ["NO_PROXY"] = "127.0.0.1"

    assert world.knops(proxy=url) and world.knops(no_proxy="127.0.0.0/8"), world.error
    assert world.proxy.asked == []


def test_socks_without_its_package_says_what_to_install(world, monkeypatch):
    monkeypatch.setitem(sys.modules, "socks", None)

    assert not world.knops(proxy=world.start_proxy("socks5"))
    assert "pip install PySocks" in world.error


@pytest.mark.parametrize(
    "user",
    [
        {"exec": "hunter2"},
        {"exec": {"command": "true", "apiVersion": "v1", "env": ["hunter2"]}},
        {"exec": {"command": "echo", "apiVersion": "v1", "args": ["hunter2"]}},
        {"auth-provider": {"name": "oidc", "config": "hunter2"}},
        {"auth-provider": {"name": "oidc", "config": {"id-token": "hunter2"}}},
        {"auth-provider": "hunter2"},
        {"token": "hunter2", "as": "a\nb"},
        {"token": "hunter2", "as": "a", "as-user-extra": ["b"]},
    ],
)
def test_a_malformed_user_is_an_error_that_quotes_no_credential(world, user):
    world.user = user

    assert not world.knops()
    assert "hunter2" not in world.error
    assert world.api.requests == []
