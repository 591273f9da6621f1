# SPDX-License-Identifier: GPL-3.0-or-later
"""The options "checks" and "ingress": which requests a Service must answer, and how. docs/checks.md has the rules."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..._backup.selection import compile_query
from ..._backup.wanted import Wanted
from ..._core.errors import KnopsError
from ..._core.http_requests import check_request, is_login
from ..._core.objects import Key, Object

NOT_IN_CHECK_MODE = "whether the Services pass the checks, since check mode sends no request"
_FIELDS = ("when", "path", "method", "headers", "body", "status", "contains")
# They would send the request to another place than the one that is checked.
_STEERING_HEADERS = ("host", "knative-serving-namespace", "knative-serving-revision")


@dataclass(frozen=True)
class RequestCheck:
    index: int
    method: str = "GET"
    # A query, a header and the text that is looked for may hold credentials, so no message shows them.
    path: str = field(default="/", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes | None = field(default=None, repr=False)
    contains: str | None = field(default=None, repr=False)
    # None for any of 200 to 299.
    statuses: tuple[int, ...] | None = None
    when: Callable[[Object], bool] | None = None

    @property
    def title(self) -> str:
        return f"checks[{self.index}] ({self.method} {self.path.partition('?')[0]})"

    @property
    def logs_in(self) -> bool:
        return any(map(is_login, self.headers))

    @property
    def may_repeat(self) -> bool:
        return self.method in ("GET", "HEAD", "OPTIONS")

    @property
    def expected(self) -> str:
        status = " or ".join(map(str, self.statuses)) if self.statuses else "2xx"
        return f"status {status}" + (" with the text of contains" if self.contains else "")

    def fault(self, status: int, body: bytes) -> str | None:
        """What is wrong with this answer."""
        if status not in (self.statuses or range(200, 300)):
            return f"status {status}" + (", a redirect, which is not followed" if 300 <= status < 400 else "")
        if self.contains and self.contains.encode(errors="replace") not in body:
            return f"status {status} without the text of contains"
        return None


class Ingress(NamedTuple):
    host: str
    port: int
    # None to go by each Service's URL.
    scheme: str | None

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def read_ingress(text: str) -> Ingress | None:
    if not text.strip():
        return None
    try:
        url = urlsplit(text.strip() if "://" in text else "//" + text.strip())
        host, port = url.hostname, url.port or {"http": 80, "https": 443}.get(url.scheme)
        has_more = url.path.strip("/") or url.query or url.fragment or "@" in url.netloc or " " in url.netloc
        if host and port and url.scheme in ("", "http", "https") and not has_more:
            return Ingress(host, port, url.scheme or {80: "http", 443: "https"}.get(port))
    except ValueError:
        pass
    raise KnopsError("ingress is no address", "give host:port, such as 203.0.113.7:80 or https://lb.example.com:8443")


def read_checks(entries: Sequence[Object]) -> tuple[RequestCheck, ...]:
    checks = []
    for index, entry in enumerate(entries):
        try:
            checks.append(_read_check(index, entry))
        except KnopsError as error:
            raise error.about(f"checks[{index}]") from None
    return tuple(checks)


def _read_check(index: int, entry: Object) -> RequestCheck:
    given = {key: value for key, value in entry.items() if value is not None}
    if unknown := [key for key in given if key not in _FIELDS]:
        raise KnopsError(f"a check has no field {unknown[0]}", f"use {', '.join(_FIELDS)}")
    for key in ("when", "path", "method", "contains"):
        if key in given and not (isinstance(given[key], str) and given[key]):
            raise KnopsError(f"{key} is empty, or no text", "give it as text in quotes, or leave it out")
    check = RequestCheck(
        index,
        method=given.get("method", "GET").upper(),
        path=given.get("path", "/"),
        headers=_read_headers(given.get("headers", {})),
        body=_read_body(given["body"]) if "body" in given else None,
        contains=given.get("contains"),
        statuses=_read_statuses(given["status"]) if "status" in given else None,
        when=compile_query(given["when"]) if "when" in given else None,
    )
    if not check.path.startswith("/"):
        raise KnopsError("path does not start with a slash", "give a path such as /healthz, without a host")
    if check.contains and check.method == "HEAD":
        raise KnopsError("the answer to HEAD has no body in which to look for contains", "use GET")
    check_request(check.method, check.path, check.headers, is_proxied=False)
    return check


def _read_body(body: Any) -> bytes:
    """Ansible before 2.19 turns text that looks like JSON into data, so data stands for its JSON."""
    return (body if isinstance(body, str) else json.dumps(body, default=str)).encode(errors="replace")


def _read_headers(headers: Any) -> dict[str, str]:
    if not isinstance(headers, dict) or not all(type(value) in (str, int) for value in headers.values()):
        raise KnopsError("headers is no map of names to texts", "write it as {Accept: application/json}")
    for name in headers:
        if str(name).lower() in _STEERING_HEADERS:
            raise KnopsError(f"the header {name} would send the request elsewhere", "remove it")
    return {str(name): str(value) for name, value in headers.items()}


def _read_statuses(value: Any) -> tuple[int, ...]:
    texts = [str(status) for status in (value if isinstance(value, list) else [value])]
    if not texts or not all(text.isdecimal() and 200 <= int(text) <= 599 for text in texts):
        raise KnopsError("status is no HTTP status", "give a number from 200 to 599, or a list of them")
    return tuple(map(int, texts))


def by_workload(checks: Sequence[RequestCheck], wanted: Wanted) -> dict[Key, list[RequestCheck]]:
    """For the workloads that have any, by their names at the target. "when" sees each as the backup has it."""
    restored = {workload.key for workload in wanted.bundle.workloads}
    chosen = {}
    for workload in wanted.before_maps.workloads if checks else []:
        key = wanted.target_keys[workload.key]
        own = [check for check in checks if check.when is None or check.when(workload.manifest)]
        if own and key in restored:
            chosen[key] = own
    return chosen


def unused(checks: Sequence[RequestCheck], ingress: Ingress | None, wanted: Wanted) -> list[str]:
    """A warning for each part of the options that has no effect."""
    if ingress and not checks:
        return ["ingress has no effect without checks."]
    used = {check.index for own in by_workload(checks, wanted).values() for check in own}
    return [f"{check.title} matches no Service." for check in checks if check.index not in used]
