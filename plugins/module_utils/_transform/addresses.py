# SPDX-License-Identifier: GPL-3.0-or-later
"""Warn of settings that still name a Service where it no longer is. They are the user's text, so they stay."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._model.bundle import Bundle
from .._model.objects import Object, containers, key_of
from .moves import Moves

# SERVICE.NAMESPACE, with or without .svc and the cluster's domain.
_HOST = re.compile(r"(?<![\w.-])(?:[a-z0-9-]+\.)??([a-z0-9-]+)\.([a-z0-9-]+)(?:(\.svc\b)|(?![\w.-]))")


def stale(before: Bundle, after: Bundle, moves: Moves) -> Iterator[str]:
    services = {(workload.namespace, workload.name) for workload in before.workloads}
    # An old address that something has again, as after a swap, is still wrong; one that a patch set is not.
    old = {text for _owner, _setting, text in _settings(before)}
    for owner, setting, text in _settings(after):
        for host in _HOST.finditer(text) if text in old else ():
            name, namespace, certain = host.groups()
            if certain or (namespace, name) in services:
                new = f"{moves.name(namespace, name)}.{moves.namespace(namespace)}"
                if new != f"{name}.{namespace}":
                    yield f"{owner}: {setting} still names {name}.{namespace}, now {new}; change it with patches."


def _settings(bundle: Bundle) -> Iterator[tuple[str, str, str]]:
    for workload in bundle.workloads:
        title = workload.title
        for pod in (workload.template["spec"], *(revision.spec for revision in workload.revisions)):
            yield from ((title, setting, text) for setting, text in _in_pod(pod))
    for obj in bundle.objects:
        if obj["kind"] == "ConfigMap":
            yield from ((str(key_of(obj)), f"the key {key}", text) for key, text in obj.get("data", {}).items())


def _in_pod(pod: Object) -> Iterator[tuple[str, str]]:
    for container in containers(pod):
        for variable in container.get("env") or []:
            yield f"env {variable['name']}", variable.get("value") or ""
        for argument in container.get("args") or []:
            yield "an argument", argument
