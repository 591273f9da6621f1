# SPDX-License-Identifier: GPL-3.0-or-later
"""Rules for the traffic of a Service or a Route."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._core.bundle import Bundle
from ..._core.objects import Key, Object
from ..._core.problem import Problem
from .fields import error, warning

DNS_LABEL = re.compile(r"[a-z](?:[a-z0-9-]{0,61}[a-z0-9])?")
DNS_LABEL_RULE = 'use at most 63 lower-case letters, digits and "-", and start with a letter'


class Destinations:
    """What traffic can go to."""

    def __init__(self, bundle: Bundle, may_exist_at_target: bool) -> None:
        self.owners = {(w.namespace, r.name): w.key for w in bundle.workloads for r in w.revisions}
        self.configurations = {(w.namespace, w.name) for w in bundle.workloads}
        self.failed = {w.key: w.latest_created for w in bundle.workloads if w.revision(w.latest_created).ready is False}
        self.may_exist_at_target = may_exist_at_target


def problems(targets: list[Object], key: Key, destinations: Destinations) -> Iterator[Problem]:
    total = sum(target.get("percent") or 0 for target in targets)
    if total != 100:
        yield error("spec.traffic", f"The percentages add up to {total}; make them add up to 100.")
    tags = set()
    for index, target in enumerate(targets):
        field = f"spec.traffic[{index}]"
        if not 0 <= (target.get("percent") or 0) <= 100:
            yield error(f"{field}.percent", f"{target['percent']} is out of range; give 0 to 100.")
        if tag := target.get("tag"):
            if tag in tags:
                yield error(f"{field}.tag", f"The tag {tag!r} is used twice; give each target its own.")
            elif not DNS_LABEL.fullmatch(tag):
                yield error(f"{field}.tag", f"{tag!r} cannot be part of a host name; {DNS_LABEL_RULE}.")
            tags.add(tag)
        yield from _form(target, field, key)
        yield from _destination(target, field, key, destinations)


def _form(target: Object, field: str, key: Key) -> Iterator[Problem]:
    revision, configuration = target.get("revisionName"), target.get("configurationName")
    if key.kind == "Service" and configuration:
        yield error(f"{field}.configurationName", "Only a Route can name a Configuration; remove it.")
    elif key.kind == "Route" and bool(revision) == bool(configuration):
        yield error(field, "Give exactly one of revisionName and configurationName.")
    if target.get("latestRevision") == bool(revision):
        yield error(f"{field}.latestRevision", "Give either revisionName or latestRevision: true.")


def _destination(target: Object, field: str, key: Key, destinations: Destinations) -> Iterator[Problem]:
    revision, configuration = target.get("revisionName"), target.get("configurationName")
    owner = destinations.owners.get((key.namespace, revision or ""))
    if owner and key.kind == "Service" and owner.kind == "Service" and owner != key:
        yield warning(
            f"{field}.revisionName",
            f"{revision} belongs to Service {owner.name}, and Knative 1.21 and later do not route to it.",
        )
    if destinations.may_exist_at_target:
        return
    if revision and not owner:
        failed = destinations.failed.get(key)
        yield error(
            f"{field}.revisionName",
            f"Revision {revision} is not in the backup; add it, or send its traffic to one that is."
            + (f" The template's Revision, {failed}, failed at the source." if failed else ""),
        )
    if configuration and key.kind == "Route" and (key.namespace, configuration) not in destinations.configurations:
        yield error(f"{field}.configurationName", f"Configuration {configuration} is not in the backup; add it.")
