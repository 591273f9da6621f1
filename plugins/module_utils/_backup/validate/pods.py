# SPDX-License-Identifier: GPL-3.0-or-later
"""Rules for the pod spec of a template or a Revision."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._core.objects import Object
from ..._core.problem import Problem
from ..._core.shapes import NAME
from ..._kinds import api
from ..._kinds.pods import references
from . import image
from .fields import error, warning

_RESERVED_ENV = {"K_SERVICE", "K_CONFIGURATION", "K_REVISION"}
_QUEUE_PROXY_PORTS = {8008, 8012, 8013, 8022, 9090, 9091}
# The webhook takes it, but the queue-proxy listens there where Knative's internal TLS is on.
_SOMETIMES_RESERVED_PORTS = {8112}
_PREFIX = "queue.sidecar.serving.knative.dev/"
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_FLOAT = re.compile(_NUMBER + r"(?:[eE][-+]?[0-9]+)?")
_QUANTITY = re.compile(_NUMBER + r"(?:[KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?")
_SIZES = re.compile(r"(?:cpu|memory|ephemeral-storage)-resource-(?:request|limit)")


def problems(pod: Object) -> Iterator[Problem]:
    serving = pod["containers"]
    with_ports = [index for index, container in enumerate(serving) if container.get("ports")]
    if len(serving) > 1 and len(with_ports) != 1:
        yield error("containers", f"{len(with_ports)} containers have a port; give one to exactly one of them.")
    for group in ("containers", "initContainers"):
        for index, container in enumerate(pod.get(group) or []):
            field = f"{group}[{index}]"
            serves = group == "containers" and (len(serving) == 1 or index in with_ports)
            yield from image.problems(container.get("image", ""), f"{field}.image")
            if serves:
                yield from _ports(container.get("ports") or [], f"{field}.ports")
            yield from _env(container.get("env") or [], f"{field}.env", serves)
    for index, volume in enumerate(pod.get("volumes") or []):
        if volume.keys() <= {"name"}:
            yield error(f"volumes[{index}]", "The volume has no source; give one, such as emptyDir: {}.")
    for use in references(pod, ""):
        if not NAME.pattern.fullmatch(use.key.name):
            field = "serviceAccountName" if api.SERVICE_ACCOUNT.has(use.key) else ""
            yield error(field, f"The {use.key.kind} {use.key.name!r} does not have {NAME.meaning}; correct it.")


def _ports(ports: list[Object], field: str) -> Iterator[Problem]:
    if len(ports) > 1:
        yield error(field, f"There are {len(ports)} ports; keep the one that serves requests.")
    for index, port in enumerate(ports):
        at, number = f"{field}[{index}]", port.get("containerPort", 0)
        if port.get("name", "") not in ("", "http1", "h2c"):
            yield error(f"{at}.name", f"{port['name']!r} is no protocol; use http1, h2c or no name.")
        if port.get("protocol", "") not in ("", "TCP"):
            yield error(f"{at}.protocol", f"{port['protocol']!r} is not served; use TCP.")
        for host_field in ("hostPort", "hostIP"):
            if port.get(host_field):
                yield error(f"{at}.{host_field}", "Knative does not allow it; remove it.")
        if not 0 <= number <= 65535:
            yield error(f"{at}.containerPort", f"{number} is out of range; give 1 to 65535.")
        elif number in _QUEUE_PROXY_PORTS | _SOMETIMES_RESERVED_PORTS:
            finding = error if number in _QUEUE_PROXY_PORTS else warning
            yield finding(f"{at}.containerPort", f"{number} is a port of the queue-proxy; use another.")


def _env(variables: list[Object], field: str, serves: bool) -> Iterator[Problem]:
    for index, variable in enumerate(variables):
        name = variable["name"]
        if name in _RESERVED_ENV or (serves and name == "PORT"):
            way = "set containerPort instead" if name == "PORT" else "remove it"
            yield error(f"{field}[{index}].name", f"Knative sets {name} itself; {way}.")


def queue_proxy(annotations: dict[str, str]) -> Iterator[Problem]:
    """Rules for the annotations that size the queue-proxy."""
    for key, value in annotations.items():
        if not key.startswith(_PREFIX):
            continue
        name, field = key.removeprefix(_PREFIX), f"annotations[{key!r}]"
        if name in ("resourcePercentage", "resource-percentage"):
            if not (_FLOAT.fullmatch(value) and 0.1 <= float(value) <= 100):
                yield error(field, f"{value!r} is out of range; give a number from 0.1 to 100.")
        elif _SIZES.fullmatch(name) and (not _QUANTITY.fullmatch(value) or value.startswith("-")):
            yield error(field, f"{value!r} is no quantity; give one such as 100m or 200Mi.")
