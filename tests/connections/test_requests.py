# SPDX-License-Identifier: GPL-3.0-or-later
"""What the client sends, what it tries again, and what it makes of a refusal."""

import json

import pytest
from ansible_collections.knops.knative.plugins.module_utils._cluster import exchange, retry
from ansible_collections.knops.knative.plugins.module_utils._cluster.errors import ApiError, if_allowed
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from ansible_collections.knops.knative.plugins.module_utils._kinds import api

from tests.connections.servers import status
from tests.connections.world import b64

SECRET = api.CORE["Secret"]
NO_RIGHT = 'secrets "db" is forbidden: User "me" cannot get resource "secrets" in API group "" in the namespace "shop"'


@pytest.fixture
def answering(world, monkeypatch):
    """answering(*replies): a cluster that gives these replies in turn, and the last from then on."""
    monkeypatch.setattr(retry, "_FIRST_PAUSE", 0)

    def connect(*replies):
        world.api.answer = lambda _request: replies[min(len(world.api.requests), len(replies)) - 1]
        return world.connect()

    return connect


@pytest.mark.parametrize(
    ("reply", "lacks_right"),
    [
        (status(403, NO_RIGHT), True),
        (status(403, 'forbidden: User "a\\"b" cannot get path "/apis"'), True),
        (status(403, f'admission webhook "p" denied the request: {NO_RIGHT}'), False),
        (status(403, f"secrets \"db\" is forbidden: ValidatingAdmissionPolicy 'p' denied request: {NO_RIGHT}"), False),
        (
            status(401, "secrets \"db\" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request"),
            False,
        ),
        (status(403, 'secrets "db" is forbidden: exceeded quota: User quota, requested: secrets=1'), False),
    ],
)
def test_only_the_authorizer_speaks_of_rights(answering, reply, lacks_right):
    cluster = answering(reply)
    cluster.hide(map(b64, ["cannot", "denied", "User"]))

    if lacks_right:
        assert if_allowed(lambda: cluster.get(SECRET, "shop", "db")) is None
    else:
        with pytest.raises(ApiError) as error:
            if_allowed(lambda: cluster.get(SECRET, "shop", "db"))
        assert (error.value.is_refusal, error.value.way_out) == (True, "")


def test_refusals_and_warnings_are_masked_before_they_are_cut(answering):
    value = "".join(f"line {number} of the  key\n" for number in range(200)) + "end"
    warning = ("Warning", '299 - "weak: pä\\"ss"'.encode().decode("latin-1"))
    cluster = answering((*status(400, f"denied: <{value}> is too long"), warning))

    with pytest.raises(ApiError) as error:
        cluster.create(SECRET, {"metadata": {"namespace": "shop"}, "data": {"a": b64(value), "b": b64('pä"ss')}})

    assert error.value.detail == "denied: <(hidden)> is too long"
    assert list(cluster.warnings) == ["weak: (hidden)"]


@pytest.mark.parametrize(
    ("reply", "attempts"),
    [
        ((*status(503, "down"), ("Retry-After", "60")), retry.ATTEMPTS_IMPATIENT),
        (status(429, "storage is (re)initializing"), retry.ATTEMPTS_IMPATIENT),
    ],
)
def test_an_impatient_read_soon_gives_up_on_a_broken_api(world, answering, reply, attempts):
    with pytest.raises(ApiError):
        answering(reply).resources("metrics.k8s.io/v1beta1", patient=False)

    assert len(world.api.requests) == attempts


def test_an_impatient_read_outlasts_a_bad_link(answering):
    cluster = answering((200, {}), *[None] * 8, (200, {"items": [{}]}))
    cluster.read("/version", "read the version")

    assert len(cluster.listing(SECRET, "shop", patient=False)[0]) == 1


def test_a_failed_precondition_is_not_tried_again(world, answering):
    with pytest.raises(ApiError) as error:
        answering(status(409, "Precondition failed", "Conflict")).delete(SECRET, "shop", "db", uid="u")

    assert (error.value.status, len(world.api.requests)) == (409, 1)
    assert json.loads(world.api.requests[0].body)["propagationPolicy"] == "Background"


def test_managed_fields_are_kept_and_shared(answering):
    applied = {"manager": "helm", "fieldsV1": {"f:spec": {}}}
    item = {"metadata": {"managedFields": [applied, {"manager": "controller", "subresource": "status"}]}}
    cluster = answering((200, {"items": [item, item]}))

    first, second = (found["metadata"]["managedFields"] for found in cluster.listing(api.SERVICE, "shop")[0])

    assert first == [applied]
    assert first[0]["fieldsV1"] is second[0]["fieldsV1"]
    assert cluster.listing(api.REVISION, "shop")[0][0]["metadata"] == {}


@pytest.mark.parametrize(
    ("reply", "from_api_server"),
    [
        ((503, b"busy"), False),
        ((401, b'{"status": "Failure"}'), False),
        ((302, b"", ("Location", "/api/v1/secrets")), False),
        (status(503, 'no endpoints available for service "cart"'), True),
    ],
)
def test_a_proxied_request_is_sent_once(world, answering, reply, from_api_server):
    got = answering(reply).through_proxy("shop", "cart", 80, "GET", "/a b#c?q=../x", {"X-Probe": "1"})

    (request,) = world.api.requests
    assert (got.status, got.from_api_server) == (reply[0], from_api_server)
    assert request.path == "/api/v1/namespaces/shop/services/cart:80/proxy/a%20b%23c?q=../x"
    assert (request.headers["X-Probe"], request.headers["Authorization"]) == ("1", "Bearer plain")


def test_a_proxied_request_whose_reply_is_lost_is_not_repeated(world, answering):
    with pytest.raises(ApiError):
        answering(None).through_proxy("shop", "cart", 80, "POST", "/order", {})

    assert len(world.api.requests) == 1


def test_a_proxied_body_is_cut(answering):
    cluster = answering((200, b"x" * (exchange.LARGEST_PROXIED_BODY + 1)))

    assert cluster.through_proxy("shop", "cart", 80, "GET", "", {}).body == b"x" * exchange.LARGEST_PROXIED_BODY


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        *(
            (path, {})
            for path in ["..", "/a/../..", "/%2e%2E/x", "/%252e%252e/", "//x", "/a%2f%2fb", "/..;/", "/\\", "/\n"]
        ),
        *(("/", {name: "x"}) for name in ["authorization", "Impersonate-User", "Impersonate_Group", "Authorization "]),
        ("/", {"X-Probe": "1\r\nImpersonate-User: admin"}),
    ],
)
def test_a_proxied_request_stays_with_the_application(world, path, headers):
    with pytest.raises(KnopsError):
        world.connect().through_proxy("shop", "cart", 80, "GET", path, headers)

    assert world.api.requests == []
