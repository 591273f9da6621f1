# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether two pod specs are the same, although clusters fill in different defaults."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...._core import image_names, names
from ...._core.bundle import Workload
from ...._core.changes import Change, changes, digest, is_within
from ...._core.objects import Object, annotation, dig
from ...._core.parts import ServiceParts
from ...._kinds.sink_binding import without_sink


@dataclass(frozen=True)
class Defaults:
    """What the target's dry runs made of a workload."""

    template: Object | None = None
    # By the Revision's name in the backup.
    specs: dict[str, Object] = field(default_factory=dict)
    # Without the right to a dry run, whatever only the target has is taken for a default.
    lenient: bool = False
    # config-defaults has gained an entry since the Configuration was written, so any write to it changes its template.
    drifted: bool = False
    # The Revisions without traffic, by their names in the backup, that the target takes with an initial scale of zero.
    without_pod: frozenset[str] = frozenset()


def without_images(spec: Object) -> Object:
    lists = {key: spec[key] for key in ("containers", "initContainers") if spec.get(key)}
    return spec | {key: [{**container, "image": ""} for container in listed] for key, listed in lists.items()}


def _lineage(spec: Object, fingerprint: str) -> list[str]:
    """The digests of this spec and of those from which webhooks made it. A changed spec has lost its ancestors."""
    own, recorded = digest(without_images(spec)), fingerprint.split(":")
    return recorded if recorded[-1] == own else [own]


def fingerprint(spec: Object, recorded: str, defaulted: Object | None) -> str:
    """The annotation by which a later run knows this spec without a dry run; "" where nothing was ever filled in."""
    chain = _lineage(spec, recorded)
    if defaulted and without_images(defaulted) != without_images(spec):
        chain = [*chain[-7:], digest(without_images(defaulted))]
    return ":".join(chain) if len(chain) > 1 else ""


def same_but_images(
    wanted: Object, recorded: str, found: Object, fingerprints: list[str], defaulted: Object | None, lenient: bool
) -> bool:
    bare = without_images(found)
    if bare == without_images(wanted) or (defaulted and bare == without_images(defaulted)):
        return True
    ours = _lineage(wanted, recorded)
    if any(not set(ours).isdisjoint(_lineage(found, text)) for text in fingerprints):
        return True
    return lenient and is_within(without_images(wanted), bare)


def pod(workload: Workload, spec: Object) -> Object:
    """A pod spec of the target's, without what its SinkBinding injects."""
    return without_sink(spec) if workload.sink_bound else spec


def template_metadata(template: Object) -> Object:
    return {key: value for key in ("name", "labels", "annotations") if (value := dig(template, "metadata", key))}


def template_changes(workload: Workload, existing: Object, defaults: Defaults) -> list[Change]:
    """How the template of a Service or Configuration at the target differs from the workload's."""
    wanted, found = workload.template, dig(existing, "spec", "template") or {}
    filled = defaults.template or wanted
    metadata = template_metadata(found)
    name = {"name": name} if (name := dig(wanted, "metadata", "name")) else {}
    expected = {key: value for key, value in template_metadata(filled).items() if key != "name"} | name
    same = metadata == template_metadata(wanted)
    differences = [] if same else list(changes(metadata, expected, "spec.template.metadata"))
    spec, filled_spec = pod(workload, found.get("spec") or {}), pod(workload, filled["spec"])
    recorded, marks = annotation(workload.manifest, names.FINGERPRINT), [annotation(existing, names.FINGERPRINT)]
    if same_but_images(wanted["spec"], recorded, spec, marks, filled_spec, defaults.lenient):
        if image_names.of(spec) == image_names.of(wanted["spec"]):
            return differences
        filled_spec = image_names.replaced(spec, image_names.of(filled_spec))
    return [*differences, *changes(spec, filled_spec, "spec.template.spec")]


def deployed_changes(workload: Workload, parts: ServiceParts, defaults: Defaults) -> list[Change]:
    """How the template that is deployed at the target differs. A default that only the Service has gained is none."""
    existing = parts.of_kind(workload.kind) or (None if parts.is_parked else parts.configuration)
    found = template_changes(workload, existing, defaults) if existing else []
    if found and parts.service and parts.configuration and parts.templates_agree:
        return found if template_changes(workload, parts.configuration, defaults) else []
    return found
