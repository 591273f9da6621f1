# SPDX-License-Identifier: GPL-3.0-or-later
"""The checks that need no cluster. A rule is a function that yields Faults; this file says where each applies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .._model import images
from .._model.bundle import Bundle, Workload
from .._model.objects import Key, Object, dig, key_of
from . import pods, queue_proxy, traffic
from .finding import ERROR, WARNING, Fault, Finding
from .traffic import DNS_LABEL, DNS_LABEL_RULE


def findings(bundle: Bundle, *, revisions_may_exist_at_target: bool) -> list[Finding]:
    """With revisions_may_exist_at_target, traffic to what the bundle lacks is left for the caller to look up."""
    destinations = traffic.Destinations(bundle, revisions_may_exist_at_target)
    found: list[Finding] = []
    for workload in bundle.workloads:
        key = workload.key
        in_template = list(_template(workload.template["spec"], dig(workload.template, "metadata", "annotations")))
        found += _about(key, key, _metadata(workload))
        found += _about(key, key, _under("spec.template", in_template))
        if workload.kind == "Service":
            found += _about(key, key, traffic.faults(workload.targets, key, destinations))
        for revision in workload.revisions:
            faults = _template(revision.spec, revision.annotations)
            if revision.name == workload.latest_created:
                faults = (fault for fault in faults if fault not in in_template)
            found += _about(key._replace(kind="Revision", name=revision.name), key, faults)
    for obj in bundle.objects:
        if obj["kind"] == "Route":
            key = key_of(obj)
            found += _about(key, key, traffic.faults(dig(obj, "spec", "traffic") or [], key, destinations))
    return found


def _about(key: Key, stops: Key, faults: Iterable[Fault]) -> list[Finding]:
    return [Finding(f.severity, key.namespace, key.name, key.kind, f.field, f.message, stops) for f in faults]


def _under(prefix: str, faults: Iterable[Fault]) -> Iterator[Fault]:
    return (fault._replace(field=f"{prefix}.{fault.field}".rstrip(".")) for fault in faults)


def _template(pod: Object, notes: dict[str, str] | None) -> Iterator[Fault]:
    yield from _under("spec", pods.faults(pod))
    yield from _under("metadata", queue_proxy.faults(notes or {}))


def _metadata(workload: Workload) -> Iterator[Fault]:
    if not DNS_LABEL.fullmatch(workload.name):
        yield Fault(ERROR, "metadata.name", f"Knative refuses this name; {DNS_LABEL_RULE}.")
    for key in dig(workload.manifest, "metadata", "annotations") or {}:
        if key.startswith("autoscaling.knative.dev"):
            yield Fault(ERROR, f"metadata.annotations[{key!r}]", "Knative refuses it here; move it to the template.")
    name = dig(workload.template, "metadata", "name")
    if name and not (name.startswith(workload.name + "-") and DNS_LABEL.fullmatch(name)):
        yield Fault(
            ERROR,
            "spec.template.metadata.name",
            f"Knative refuses {name!r}; start it with {workload.name}- and use at most 63 characters, with no dot.",
        )
    made = workload.revision(workload.latest_created)
    if [*map(images.identity, images.of(made.spec))] != [*map(images.identity, images.of(workload.template["spec"]))]:
        yield Fault(
            WARNING,
            "spec.template.spec.containers",
            f"The images differ from those of {made.name}, the template's Revision, which is what will run; "
            "change both, or use image_map or patches.",
        )
