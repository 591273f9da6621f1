# SPDX-License-Identifier: GPL-3.0-or-later
"""Each kubeconfig is tried with the real kubectl and with us. The servers must see the same of both."""

import json

import pytest
import trustme
import yaml

from tests.connections import servers
from tests.connections.world import AUTHORITY, V1, b64

CASES = []
PLAIN = "Bearer plain"


def sees(**expected):
    def add(arrange):
        wanted = {"path": "/version"} | {name.replace("_", "-"): value for name, value in expected.items()}
        CASES.append(pytest.param(arrange, wanted, id=arrange.__name__))

    return add


def refused(arrange):
    CASES.append(pytest.param(arrange, {}, id=arrange.__name__))


# Tokens and certificates


@sees(authorization=PLAIN)
def a_token(world):
    pass


@sees(authorization="Bearer filed")
def a_token_file_wins_over_a_token(world):
    world.user["tokenFile"] = world.file("token", "filed\n")


@sees(authorization=PLAIN)
def a_token_serves_where_its_file_is_missing(world):
    world.user["tokenFile"] = "missing"


@sees(authorization=PLAIN)
def a_token_serves_where_its_file_is_empty(world):
    world.user["tokenFile"] = world.file("token", "\n")


@refused
def a_missing_token_file(world):
    world.user = {"tokenFile": "missing"}


@sees(authorization="Basic " + b64("me:12:30"))
def a_password_that_looks_like_a_time(world):
    world.user = {"username": "me", "password": "PASSWORD"}
    world.path.write_text(yaml.safe_dump(world.document()).replace("PASSWORD", "12:30"))


@sees(authorization=PLAIN, certificate="client.test")
def a_certificate_and_a_token(world):
    certificate, key = world.certificate()
    world.user |= {"client-certificate": world.file("me.crt", certificate), "client-key-data": b64(key)}


@sees(authorization=PLAIN)
def a_key_without_a_certificate_is_ignored(world):
    world.user["client-key-data"] = b64(world.certificate()[1])


# Servers


@refused
def a_server_of_another_authority(world):
    world.serve(servers.tls_for(trustme.CA()))


@sees(authorization=PLAIN)
def a_server_that_is_not_checked(world):
    world.cluster = {"server": world.api.url, "insecure-skip-tls-verify": True}


@refused
def a_server_under_another_name(world):
    world.serve(servers.tls_for(AUTHORITY, "inner.test"))


@sees(authorization=PLAIN)
def a_server_under_the_name_that_the_kubeconfig_gives(world):
    world.serve(servers.tls_for(AUTHORITY, "inner.test"))
    world.cluster["tls-server-name"] = "inner.test"


@sees(authorization=PLAIN, path="/k8s/clusters/c-1/version")
def a_server_below_a_path(world):
    world.cluster["server"] += "/k8s/clusters/c-1/"


@sees(impersonate_user=["ann"])
def an_http_server_gets_no_token(world):
    world.serve(None)
    world.user["as"] = "ann"


@sees()
def an_http_server_starts_no_plugin(world):
    world.serve(None)
    world.user = {"exec": world.plugin()}


@sees()
def a_bare_address(world):
    world.serve(None)
    world.cluster, world.user = {"server": f"127.0.0.1:{world.api.port}"}, {}


# Files


@sees(authorization="Bearer first")
def the_first_file_wins_and_anchors_its_own_paths(world):
    (world.folder / "other").mkdir()
    world.file("other/token", "first")
    world.file("other/config", json.dumps({"users": [{"name": "me", "user": {"tokenFile": "token"}}]}))
    world.environ["KUBECONFIG"] = f"{world.folder}/missing::{world.folder}/other/config:{world.path}"


@sees(authorization=PLAIN)
def a_file_from_powershell(world):
    world.path.write_bytes(yaml.safe_dump(world.document()).replace("\n", "\r\n").encode("utf-16"))


@sees(authorization=PLAIN)
def a_file_with_a_second_document(world):
    world.path.write_text(yaml.safe_dump(world.document()) + "---\ncurrent-context: other\n")


@sees(authorization="Bearer later")
def a_file_with_a_key_twice(world):
    text = yaml.safe_dump(world.document())
    world.path.write_text(text.replace("    token: plain\n", "    token: plain\n    token: later\n"))


# Impersonation


@sees(
    authorization=PLAIN,
    impersonate_user=["zoë"],
    impersonate_uid=["42"],
    impersonate_group=["dev", "a,b"],
    **{"impersonate-extra-acme.test%2fscope": ["read", "write"]},
)
def another_user_with_all_that_describes_one(world):
    extra = {"acme.test/scope": ["read", "write"]}
    world.user |= {"as": "zoë", "as-uid": "42", "as-groups": ["dev", "a,b"], "as-user-extra": extra}


# Proxies


@sees(authorization=PLAIN, proxy={"127.0.0.1 me:p@ss"})
def proxy_url_wins_over_no_proxy(world):
    world.cluster["proxy-url"] = world.start_proxy("http", "me:p%40ss@")
    world.environ["NO_PROXY"] = "*"


@sees(authorization=PLAIN, proxy={"127.0.0.1"})
def an_https_proxy(world):
    world.cluster["proxy-url"] = world.start_proxy("https")


@sees(authorization=PLAIN, proxy={"localhost"})
def a_socks_proxy_looks_up_the_name(world):
    world.cluster |= {"proxy-url": world.start_proxy("socks5"), "server": f"https://localhost:{world.api.port}"}


@sees(authorization=PLAIN, proxy={"127.0.0.1 me:p@ss"})
def a_socks_proxy_with_a_login(world):
    world.cluster["proxy-url"] = world.start_proxy("socks5", "me:p%40ss@")


@sees(proxy={"127.0.0.1"})
def a_socks_proxy_to_an_http_server(world):
    world.serve(None)
    world.cluster["proxy-url"] = world.start_proxy("socks5")


@refused
def a_proxy_of_another_kind(world):
    world.cluster["proxy-url"] = world.start_proxy("ftp")


@sees(authorization=PLAIN)
def loopback_bypasses_the_proxy_of_the_environment(world):
    world.environ["HTTPS_PROXY"] = world.start_proxy("http")


# Credential plugins


@sees(authorization="Bearer a b|c", plugin=True)
def a_plugin_with_arguments_and_variables(world):
    code = "status['token'] = sys.argv[1] + '|' + os.environ['WHO']"
    world.user = {"exec": world.plugin(code, args=["a b"], env=[{"name": "WHO", "value": "c"}])}


@sees(certificate="client.test", plugin=True)
def a_plugin_that_gives_a_certificate(world):
    certificate, key = world.certificate()
    status = {"clientCertificateData": certificate, "clientKeyData": key}
    world.user = {
        "exec": world.plugin(f"status = {status | {'expirationTimestamp': '2099-01-01T00:00:00.123456789Z'}}")
    }


@sees(certificate="client.test")
def a_certificate_skips_the_plugin(world):
    certificate, key = world.certificate()
    world.user = {"exec": world.plugin(), "client-certificate-data": b64(certificate), "client-key-data": b64(key)}


@sees(authorization=PLAIN)
def a_token_skips_the_plugin(world):
    world.user["exec"] = world.plugin()


@sees(authorization="Basic " + b64("me:pw"))
def a_password_skips_the_plugin(world):
    world.user = {"exec": world.plugin(), "username": "me", "password": "pw"}


@refused
def a_plugin_that_fails(world):
    world.user = {"exec": world.plugin("sys.exit(3)")}


@refused
def a_plugin_of_another_version(world):
    world.user = {"exec": world.plugin(f"request['apiVersion'] = '{V1}beta1'")}


# auth-provider: oidc


@sees(authorization="good")
def an_id_token_that_is_still_good(world):
    world.oidc()["id-token"] = servers.id_token("good", 120)


@sees(authorization="id-1")
def an_id_token_that_has_expired(world):
    world.oidc()


@sees(authorization="id-1")
def a_refresh_token_alone(world):
    del world.oidc()["id-token"]


@sees(authorization="id-1")
def a_public_client(world):
    del world.oidc()["client-secret"]
    world.provider.secret = None


@sees(authorization="id-1")
def a_provider_whose_authority_is_a_file(world):
    config = world.oidc()
    del config["idp-certificate-authority-data"]
    config["idp-certificate-authority"] = str(world.folder / "ca.pem")


@sees(authorization="id-1")
def a_provider_that_the_system_trusts(world):
    del world.oidc()["idp-certificate-authority-data"]
    world.environ["SSL_CERT_FILE"] = str(world.folder / "ca.pem")


@refused
def a_provider_that_nobody_trusts(world):
    del world.oidc()["idp-certificate-authority-data"]


@refused
def a_spent_refresh_token(world):
    world.oidc()["refresh-token"] = "refresh-spent"


@pytest.mark.parametrize("client", ["kubectl", "knops"])
@pytest.mark.parametrize(("arrange", "expected"), CASES)
def test_the_servers_see(world, client, arrange, expected):
    arrange(world)

    assert getattr(world, client)() == bool(expected), world.error
    assert world.seen() == expected
    if expected and client == "knops":
        assert world.kubectl(), world.error


def test_a_plugin_is_told_the_same_about_the_cluster(world):
    extensions = [{"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}]
    world.cluster |= {"tls-server-name": "localhost", "proxy-url": world.start_proxy("http"), "extensions": extensions}
    world.user = {"exec": world.plugin(provideClusterInfo=True)}

    assert world.kubectl() and world.knops(), world.error

    by_kubectl, by_us = world.plugin_runs
    assert by_us == by_kubectl
    assert by_us["cluster"]["certificate-authority-data"] == b64(AUTHORITY.cert_pem.bytes())


def test_we_and_kubectl_take_turns_with_refresh_tokens_that_work_once(world):
    world.oidc()
    world.provider.lifetime = 5

    for client in (world.knops, world.kubectl, world.knops, world.knops, world.kubectl):
        before = world.provider.refreshes
        assert client(), world.error
        assert world.provider.refreshes > before
