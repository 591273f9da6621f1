# SPDX-License-Identifier: GPL-3.0-or-later
"""A forwarder is a Revision that runs Caddy, and passes a Service's requests on to the same Service at the target."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ..._backup import shifted
from ..._core import caddy_image, names
from ..._core.changes import digest
from ..._core.objects import SERVING, Object, dig, key_of
from ..._kinds import mesh
from ..._restore.services.plan.manifests import owner_reference
from . import caddy
from .caddy import Forwarding

_CONFIGURATION = names.OURS + "forwarder"
_TIMEOUTS = ("timeoutSeconds", "responseStartTimeoutSeconds", "idleTimeoutSeconds")

_RUN = ("run", "--config", "/etc/forwarder/caddy.json")


def scale(is_watched: bool) -> dict[str, str]:
    """While a step is watched, a pod must be there to ask. Otherwise the callers alone decide."""
    return {names.MIN_SCALE[0]: "1" if is_watched else "0"}


def is_h2c(revision: Object) -> bool:
    ports = [port for container in revision["spec"]["containers"] for port in container.get("ports") or []]
    return any(port.get("name") == "h2c" for port in ports)


@dataclass(frozen=True)
class Forwarders:
    """Makes the forwarders of one Service. A Revision cannot change, so each weight takes another."""

    forwarding: Forwarding
    # The Service's Configuration, its Revisions that serve, the newest last, and their ServiceAccounts.
    owner: Object
    serving: Sequence[Object]
    accounts: Sequence[Object]
    image: str
    sets_user: bool

    @property
    def way(self) -> str:
        """Stands for how requests get to the target. A share has passed its watch only for this way."""
        sites = [(site.hosts, site.new_host, site.via, site.server_name) for site in self.forwarding.sites]
        return digest([sites, self.forwarding.is_h2c, self.forwarding.allows_plaintext, self.image])

    @property
    def own(self) -> list[str]:
        """The source's Revisions to which a forwarder with a weight sends requests."""
        return sorted({revision.name for site in self.forwarding.sites for revision in site.own})

    def revisions(self, weight: int | None) -> list[Object]:
        """Returns the ways to run the image, to be tried in turn. The weight is as for caddy.configuration()."""
        key, newest = key_of(self.owner), self.serving[-1]
        annotations = {
            **mesh.opt_outs(newest, "annotations"),
            **scale(is_watched=True),
            _CONFIGURATION: json.dumps(caddy.configuration(self.forwarding, weight), sort_keys=True),
        }
        labels = {
            **mesh.opt_outs(newest, "labels"),
            **dict.fromkeys((names.SERVICE, names.CONFIGURATION, names.FORWARDER), key.name),
            # With generation 0, Knative never takes it for the latest Revision.
            names.GENERATION: "0",
            names.ROUTING_STATE: "pending",
        }
        meta = {
            "namespace": key.namespace,
            "labels": labels,
            "annotations": annotations,
            "ownerReferences": [owner_reference(self.owner)],
        }
        found = []
        for command in caddy_image.commands(self.image):
            spec = _pod(self.image, command, self.forwarding.is_h2c, self.sets_user) | self._taken_over()
            name = shifted.forwarder_name(key.name, [labels, annotations, spec], weight)
            found.append({"apiVersion": SERVING, "kind": "Revision", "metadata": meta | {"name": name}, "spec": spec})
        return found

    def _taken_over(self) -> Object:
        """Returns the fields that let it run where the Service runs, and wait for as long."""
        specs = [revision["spec"] for revision in self.serving]
        secrets = {
            entry["name"] for holder in (*specs, *self.accounts) for entry in holder.get("imagePullSecrets") or []
        }
        fields = {
            **{name: max(spec.get(name) or 0 for spec in specs) for name in _TIMEOUTS},
            **{name: dig(specs[-1], name) for name in ("nodeSelector", "tolerations")},
            "imagePullSecrets": [{"name": name} for name in sorted(secrets)],
        }
        return {name: value for name, value in fields.items() if value}


def _pod(image: str, command: Sequence[str], is_h2c: bool, sets_user: bool) -> Object:
    file = {"path": "caddy.json", "fieldRef": {"fieldPath": f"metadata.annotations['{_CONFIGURATION}']"}}
    container = {
        "name": "forwarder",
        "image": image,
        "command": [*command, *_RUN],
        "env": [{"name": f"XDG_{part}_HOME", "value": "/tmp/home"} for part in ("CONFIG", "DATA")],
        "ports": [{"name": "h2c" if is_h2c else "http1", "containerPort": caddy.PORT}],
        # As much CPU as Knative's sidecar asks for, which passes the same requests.
        "resources": {"requests": {"cpu": "25m", "memory": "64Mi"}, "limits": {"cpu": "1", "memory": "512Mi"}},
        "volumeMounts": [
            {"name": "configuration", "mountPath": "/etc/forwarder", "readOnly": True},
            {"name": "scratch", "mountPath": "/tmp"},
        ],
        "securityContext": caddy_image.security_context(sets_user) | {"readOnlyRootFilesystem": True},
    }
    return {
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "containerConcurrency": 0,
        "containers": [container],
        "volumes": [
            {"name": "configuration", "projected": {"sources": [{"downwardAPI": {"items": [file]}}]}},
            {"name": "scratch", "emptyDir": {}},
        ],
    }
