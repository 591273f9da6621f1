# SPDX-License-Identifier: GPL-3.0-or-later

import pytest
from ansible_collections.knops.knative.plugins.module_utils._core.errors import KnopsError
from ansible_collections.knops.knative.plugins.module_utils._restore.checks.plan import read_checks, read_ingress


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"url": "/"}, "no field url"),
        ({"path": "healthz"}, "start with a slash"),
        ({"path": "http://elsewhere.example/"}, "start with a slash"),
        ({"path": "/a/../../secrets?key=private"}, "lead out of the application"),
        ({"method": "FETCH"}, "no HTTP method"),
        ({"method": "HEAD", "contains": "private"}, "use GET"),
        ({"status": "ok"}, "no HTTP status"),
        ({"status": []}, "no HTTP status"),
        ({"status": True}, "no HTTP status"),
        ({"contains": ""}, "contains is empty"),
        ({"contains": True}, "in quotes"),
        ({"headers": ["X-Key: private"]}, "no map"),
        ({"headers": {"X-Key": "private\n"}}, "line break"),
        ({"headers": {"Proxy-Authorization": "private"}}, "for the API server"),
        ({"headers": {"host": "private"}}, "elsewhere"),
        ({"when": "a =="}, "JMESPath"),
    ],
)
def test_a_bad_check_is_named_without_its_private_parts(entry, said):
    with pytest.raises(KnopsError, match=rf"^checks\[1\]: .*{said}") as caught:
        read_checks([{}, entry])

    assert "private" not in str(caught.value)


@pytest.mark.parametrize(
    ("entry", "status", "passes"),
    [
        ({}, 204, True),
        ({}, 301, False),
        ({"status": "401"}, 401, True),
        ({"status": [301, 302]}, 200, False),
        ({"contains": "grün"}, 200, True),
        ({"contains": "grün"}, 500, False),
        ({"contains": "gr.n"}, 200, False),
    ],
)
def test_an_answer_passes_by_its_status_and_its_text(entry, status, passes):
    (check,) = read_checks([entry])

    assert (check.fault(status, "alles grün".encode()) is None) == passes


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("", None),
        ("lb.example:8080", ("lb.example", 8080, None)),
        ("lb.example:443", ("lb.example", 443, "https")),
        ("[2001:db8::1]:80", ("2001:db8::1", 80, "http")),
        ("https://lb.example/", ("lb.example", 443, "https")),
    ],
)
def test_an_ingress_is_a_host_and_a_port(text, read):
    assert read_ingress(text) == read


@pytest.mark.parametrize("text", ["lb.example", ":80", "lb:http", "lb:99999", "lb:80/a", "ftp://lb:21", "me:pw@lb:80"])
def test_any_other_ingress_is_refused(text):
    with pytest.raises(KnopsError, match="give host:port"):
        read_ingress(text)
