# SPDX-License-Identifier: GPL-3.0-or-later
"""The checks that need no cluster. A rule is a function that yields Problems; this file says where each applies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..._core import image_names
from ..._core.bundle import Bundle, Workload
from ..._core.objects import Key, Object, dig, key_of
from ..._core.problem import Problem
from . import pods, traffic
from .fields import error, warning
from .pods import queue_proxy
from .traffic import DNS_LABEL, DNS_LABEL_RULE


def findings(bundle: Bundle, *, revisions_may_exist_at_target: bool) -> list[Problem]:
    """With revisions_may_exist_at_target, traffic to what the bundle lacks is left for the caller to look up."""
    destinations = traffic.Destinations(bundle, revisions_may_exist_at_target)
    found: list[Problem] = []
    for workload in bundle.workloads:
        key = workload.key
        in_template = list(_template(workload.template["spec"], dig(workload.template, "metadata", "annotations")))
        found += _about(key, key, _metadata(workload))
        found += _about(key, key, _under("spec.template", in_template))
        if workload.kind == "Service":
            found += _about(key, key, traffic.problems(workload.targets, key, destinations))
        for revision in workload.revisions:
            problems = _template(revision.spec, revision.annotations)
            if revision.name == workload.latest_created:
                problems = (problem for problem in problems if problem not in in_template)
            found += _about(key._replace(kind="Revision", name=revision.name), key, problems)
    for obj in bundle.objects:
        if obj["kind"] == "Route":
            key = key_of(obj)
            found += _about(key, key, traffic.problems(dig(obj, "spec", "traffic") or [], key, destinations))
    return found


def _about(key: Key, stops: Key, problems: Iterable[Problem]) -> list[Problem]:
    return [replace(problem, key=stops, place=key) for problem in problems]


def _under(prefix: str, problems: Iterable[Problem]) -> Iterator[Problem]:
    return (replace(problem, field=f"{prefix}.{problem.field}".rstrip(".")) for problem in problems)


def _template(pod: Object, notes: dict[str, str] | None) -> Iterator[Problem]:
    yield from _under("spec", pods.problems(pod))
    yield from _under("metadata", queue_proxy(notes or {}))


def _metadata(workload: Workload) -> Iterator[Problem]:
    if not DNS_LABEL.fullmatch(workload.name):
        yield error("metadata.name", f"Knative refuses this name; {DNS_LABEL_RULE}.")
    for key in dig(workload.manifest, "metadata", "annotations") or {}:
        if key.startswith("autoscaling.knative.dev"):
            yield error(f"metadata.annotations[{key!r}]", "Knative refuses it here; move it to the template.")
    name = dig(workload.template, "metadata", "name")
    if name and not (name.startswith(workload.name + "-") and DNS_LABEL.fullmatch(name)):
        yield error(
            "spec.template.metadata.name",
            f"Knative refuses {name!r}; start it with {workload.name}- and use at most 63 characters, with no dot.",
        )
    made = workload.revision(workload.latest_created)
    if [*map(image_names.identity, image_names.of(made.spec))] != [
        *map(image_names.identity, image_names.of(workload.template["spec"]))
    ]:
        yield warning(
            "spec.template.spec.containers",
            f"The images differ from those of {made.name}, the template's Revision, which is what will run; "
            "change both, or use image_map or patches.",
        )
