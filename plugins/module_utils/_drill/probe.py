# SPDX-License-Identifier: GPL-3.0-or-later
"""The harmless pods that prove a drill's wall. Both run Caddy, and need nothing else of their image.

The listener stands outside the wall, and answers on two ports. The wall lets one of them through, as it does for DNS.
A probe ends, with success, only once it reaches that port and not the other, so a listener that nobody can reach
proves nothing. The probe runs as a pod of its own first, and then as the first init container of each copy.
"""

from __future__ import annotations

import json
from typing import NamedTuple

from .._core import caddy_image, names
from .._core.objects import Object
from .._kinds import api

# Of the wall's NetworkPolicy, the probe's ConfigMap, and its container.
NAME = "knops-drill"
# The label that tells the listener from the probe.
PART = names.OURS + "drill-part"
LISTENER, PROBE = "listener", "probe"
# The first is where OpenShift's name servers listen.
OPEN_PORT, WALLED_PORT = 5353, 5354

_OWN_PORT, _ADMIN_PORT = 9098, 9097
_FOLDER = "/etc/knops-drill"
_RUN_PROBE = ["run", "--config", f"{_FOLDER}/caddy.json"]
_VOLUME = {"name": NAME, "configMap": {"name": NAME}}


class Caddy(NamedTuple):
    """One way to run Caddy in a container."""

    image: str
    command: tuple[str, ...]
    sets_user: bool

    def container(self, arguments: list[str]) -> Object:
        return {
            "name": NAME,
            "image": self.image,
            "command": [*self.command, *arguments],
            "securityContext": caddy_image.security_context(self.sets_user),
            "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"cpu": "500m", "memory": "128Mi"}},
        }


def ways_to_run(image: str) -> list[Caddy]:
    """Returns the ways to try, in turn."""
    return [Caddy(image, command, sets_user) for command in caddy_image.commands(image) for sets_user in (True, False)]


def listener(caddy: Caddy) -> Object:
    container = caddy.container(["respond", "--listen", f":{OPEN_PORT}-{WALLED_PORT}"])
    return _pod(LISTENER, container | {"readinessProbe": {"tcpSocket": {"port": WALLED_PORT}, "periodSeconds": 1}}, [])


def probe(caddy: Caddy) -> Object:
    """Returns a pod that succeeds where the wall holds, and is Ready for as long as it does not."""
    leaks = {"httpGet": {"path": "/leak", "port": _OWN_PORT}, "periodSeconds": 1, "timeoutSeconds": 3}
    return _pod(PROBE, _probing(caddy) | {"readinessProbe": leaks}, [_VOLUME])


def hold_back(pod_spec: Object, caddy: Caddy) -> None:
    """Changes a pod spec in place, so that none of its containers starts until the wall holds for that very pod."""
    pod_spec["initContainers"] = [_probing(caddy), *(pod_spec.get("initContainers") or [])]
    pod_spec["volumes"] = [*(pod_spec.get("volumes") or []), dict(_VOLUME)]


def settings(listener_address: str) -> Object:
    """Returns the probe's ConfigMap."""
    host = f"[{listener_address}]" if ":" in listener_address else listener_address
    text = json.dumps(configuration(f"{host}:{OPEN_PORT}", f"{host}:{WALLED_PORT}", _OWN_PORT, _ADMIN_PORT))
    return {"apiVersion": "v1", "kind": api.CONFIG_MAP.name, "metadata": {"name": NAME}, "data": {"caddy.json": text}}


def configuration(opened: str, walled: str, own_port: int, admin_port: int) -> Object:
    """Returns Caddy's configuration. Its own health check keeps asking /try, which stops Caddy once the wall holds."""
    admin = f"127.0.0.1:{admin_port}"
    stop = _call(admin) | {
        "rewrite": {"method": "POST", "uri": "/stop"},
        "headers": {"request": {"set": {"Host": [admin]}}},
    }
    # The open port is asked before and after, so that a network which is down for a moment does not pass for a wall.
    unless_reached = {
        "handler": "subroute",
        "routes": [{"handle": [_call(walled)]}],
        "errors": {"routes": [{"handle": [_call(opened, then=stop)]}]},
    }
    asking = {"active": {"uri": "/try", "interval": "200ms", "timeout": "10s"}}
    routes = [
        {"match": [{"path": ["/try"]}], "handle": [_call(opened, then=unless_reached)]},
        {"match": [{"path": ["/leak"]}], "handle": [_call(walled)]},
        {"match": [{"path": ["/unused"]}], "handle": [_call(f"127.0.0.1:{own_port}") | {"health_checks": asking}]},
    ]
    server = {"listen": [f":{own_port}"], "automatic_https": {"disable": True}, "routes": routes}
    return {
        "admin": {"listen": admin, "config": {"persist": False}},
        "logging": {"logs": {"default": {"level": "FATAL"}}},
        "apps": {"http": {"grace_period": "1ms", "servers": {"probe": server}}},
    }


def _call(address: str, then: Object | None = None) -> Object:
    # A connection that was made before the wall stood would outlive it.
    transport = {"protocol": "http", "dial_timeout": "1s", "keep_alive": {"enabled": False}}
    handler = {"handler": "reverse_proxy", "upstreams": [{"dial": address}], "transport": transport}
    return handler | ({"handle_response": [{"routes": [{"handle": [then]}]}]} if then else {})


def _probing(caddy: Caddy) -> Object:
    return caddy.container(_RUN_PROBE) | {"volumeMounts": [{"name": NAME, "mountPath": _FOLDER, "readOnly": True}]}


def _pod(part: str, container: Object, volumes: list[Object]) -> Object:
    spec = {
        "containers": [container],
        "volumes": volumes,
        "restartPolicy": "Never",
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "terminationGracePeriodSeconds": 1,
    }
    metadata = {"generateName": f"{NAME}-{part}-", "labels": {PART: part}}
    return {"apiVersion": "v1", "kind": api.POD.name, "metadata": metadata, "spec": spec}
