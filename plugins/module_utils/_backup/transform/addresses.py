# SPDX-License-Identifier: GPL-3.0-or-later
"""Addresses and images in settings. They are the user's text, so only rewrite_references changes them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._core.bundle import Bundle
from ..._core.objects import key_of
from ..._kinds import urls
from ..._references import calls, edges, settings
from ..._references.settings import Setting
from .images import ImageMap
from .moves import Moves

# Only an image that names its registry can be told from other text.
_IMAGE = re.compile(r"(?<![\w./:@-])(?:[\w-]+(?:\.[\w-]+)+(?::[0-9]+)?|[\w-]+:[0-9]+)/[a-z0-9][\w./-]*(?::[\w.-]+)?")
# Not the domain of a mail address.
_DOMAIN = re.compile(r"(?<![\w.@-])[a-z0-9-]+(?:\.[a-z0-9-]+)+(?![\w-])")


def stale(before: Bundle, after: Bundle, moves: Moves) -> Iterator[str]:
    """Warnings of settings that still name a Service or a Broker where it no longer is."""
    services = _services(before)
    # An old address that something has again, as after a swap, is still wrong; one that a patch set is not.
    old = {setting.text for _owner, setting in settings.of_bundle(before)}
    for owner, setting in settings.of_bundle(after):
        text = setting.text if setting.text in old else ""
        for host in calls.QUALIFIED_HOST.finditer(text):
            was, new = f"{host['name']}.{host['namespace']}", _new_host(host, services, moves)
            if new != was:
                yield f"{owner}: {setting.title} still names {was}, now {new}; change it with patches."
        for address in urls.SHARED_ADDRESS.finditer(text):
            key = urls.shared_addressee(address)
            if moves.key(key) != key:
                yield f"{owner}: {setting.title} still names {key}, now {moves.key(key)}; change it with patches."


def rewrite(bundle: Bundle, moves: Moves, image_map: ImageMap) -> None:
    """In place, on a bundle that still has the source's names."""
    services = _services(bundle)
    found = [(w.namespace, setting) for w in bundle.workloads for setting in settings.of_workload(w)]
    found += [(key_of(obj).namespace, setting) for obj in bundle.objects for setting in settings.of_object(obj)]

    def moved(host: re.Match[str]) -> str:
        whole, start = host[0], host.start()
        new = _new_host(host, services, moves)
        return whole[: host.start("name") - start] + new + whole[host.end("namespace") - start :]

    for namespace, setting in found:
        text = _with_short_hosts_renamed(setting, namespace, moves)
        text = urls.with_moved_paths(calls.QUALIFIED_HOST.sub(moved, text), moves)
        setting.change(_with_images_and_domains(text, moves, image_map))


def _services(bundle: Bundle) -> set[tuple[str, str]]:
    others = [key for key in map(key_of, bundle.objects) if key.kind in ("Service", "Route")]
    knative = {(workload.namespace, host) for workload in bundle.workloads for host in edges.hosts(workload)}
    return knative | {(key.namespace, key.name) for key in others}


def _new_host(host: re.Match[str], services: set[tuple[str, str]], moves: Moves) -> str:
    name, namespace = host["name"], host["namespace"]
    if host["svc"] or (namespace, name) in services:
        return f"{moves.host(namespace, name)}.{moves.namespace(namespace)}"
    return f"{name}.{namespace}"


def _with_short_hosts_renamed(setting: Setting, namespace: str, moves: Moves) -> str:
    text = setting.text
    spans = {word.span("name") for word, _is_certain in calls.short_hosts(setting)}
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + moves.host(namespace, text[start:end]) + text[end:]
    return text


def _with_images_and_domains(text: str, moves: Moves, image_map: ImageMap) -> str:
    """An image that image_map moves is not moved again by domain_map."""

    def with_domains(part: str) -> str:
        return _DOMAIN.sub(lambda domain: moves.domain(domain[0]), part) if moves.domains else part

    pieces, position = [], 0
    for image in _IMAGE.finditer(text) if image_map else ():
        if (new := image_map.image(image[0])) != image[0]:
            pieces += [with_domains(text[position : image.start()]), new]
            position = image.end()
    return "".join([*pieces, with_domains(text[position:])])
