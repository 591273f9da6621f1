"""What the webhook refuses in an object, and what it only warns of. Each rule yields "problem: field"."""

import re

from tests.cluster.standin import pod_rules, rollout
from tests.cluster.standin.objects import (
    CONFIGURATION,
    CREATOR,
    LAST_MODIFIER,
    ROLLOUT_DURATION,
    SERVICE,
    annotations,
    labels,
    template_name,
)

DNS_LABEL = re.compile(r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?")
INITIAL_SCALE = ("autoscaling.knative.dev/initial-scale", "autoscaling.knative.dev/initialScale")
PERCENTAGE = tuple(f"queue.sidecar.serving.knative.dev/resource{end}" for end in ("Percentage", "-percentage"))
OWNER_LABELS = {
    "Revision": (CONFIGURATION, "Configuration"),
    "Configuration": (SERVICE, "Service"),
    "Route": (SERVICE, "Service"),
}


def problems(obj, old, settings):
    """`old` is None on creation; settings(name) gives the data of one of Knative's ConfigMaps."""
    kind, features = obj["kind"], settings("config-features")
    if not DNS_LABEL.fullmatch(obj["metadata"]["name"]):
        yield "not a DNS 1035 label: metadata.name"
    if kind in OWNER_LABELS:
        yield from _owner(obj, *OWNER_LABELS[kind])
    if kind == "Revision":
        yield from _scale(obj, "metadata.annotations", settings)
        if not old:
            yield from pod_rules.problems(obj["spec"], "spec", features)
        elif old["spec"] != obj["spec"]:
            yield "Immutable fields changed: spec"
        return
    yield from _annotations(obj, old)
    if kind != "Route":
        yield from _template(obj, old)
        yield from _scale(obj["spec"]["template"], "spec.template.metadata.annotations", settings)
        yield from pod_rules.problems(obj["spec"]["template"]["spec"], "spec.template.spec", features)
    if kind != "Configuration":
        yield from _traffic(obj["spec"].get("traffic") or [], kind)


def warnings(obj, old):
    if obj["kind"] == "Route" or (obj["kind"] == "Revision" and old):
        return
    path, holder = ("spec", obj) if obj["kind"] == "Revision" else ("spec.template.spec", obj["spec"]["template"])
    for key in PERCENTAGE:
        if key in annotations(holder) and holder is not obj:
            yield f"this annotation is deprecated: spec.template.metadata.annotations.[{key}]"
    for index, container in enumerate(holder["spec"].get("containers") or []):
        if "allowPrivilegeEscalation" not in container.get("securityContext", {}):
            yield f"the default is insecure: {path}.containers[{index}].securityContext.allowPrivilegeEscalation"


def _owner(obj, label, kind):
    owners = {(ref["kind"], ref["name"]) for ref in obj["metadata"].get("ownerReferences", [])}
    if label in labels(obj) and (kind, labels(obj)[label]) not in owners:
        yield f"missing field(s): metadata.labels.{label}"


def _annotations(obj, old):
    notes = annotations(obj)
    for key, value in notes.items():
        if key.startswith("autoscaling.knative.dev"):
            yield f"{key} belongs on the template: metadata.annotations"
        if key in ROLLOUT_DURATION and value and rollout.seconds(value) is None:
            yield f"invalid value: {value}: metadata.annotations.{key}"
    if old and (obj["kind"] == "Service" or not obj["metadata"].get("ownerReferences")):
        if notes.get(CREATOR) != annotations(old).get(CREATOR):
            yield f"annotation value is immutable: metadata.annotations.{CREATOR}"
        if obj["spec"] == old["spec"] and notes.get(LAST_MODIFIER) != annotations(old).get(LAST_MODIFIER):
            yield f"it changes only with the spec: metadata.annotations.{LAST_MODIFIER}"


def _scale(holder, path, settings):
    allowed = settings("config-autoscaler").get("allow-zero-initial-scale") == "true"
    for key in INITIAL_SCALE:
        if annotations(holder).get(key) == "0" and not allowed:
            yield f"invalid value: 0: {path}.{key}=0 not allowed by cluster"


def _template(obj, old):
    """The template's labels are not checked, which is what lets a Configuration be parked."""
    template, name = obj["spec"]["template"], template_name(obj)
    if name and not (DNS_LABEL.fullmatch(name) and name.startswith(obj["metadata"]["name"] + "-")):
        yield f"{name} is not a DNS label that starts with its owner's name: spec.template.metadata.name"
    if name and old and template_name(old) == name and old["spec"]["template"] != template:
        yield "the template changed without a name change: spec.template.metadata.name"
    for key in PERCENTAGE:
        value = annotations(template).get(key, "1")
        if not (re.fullmatch(r"\d*\.?\d+", value) and 0.1 <= float(value) <= 100):
            yield f"expected 0.1 <= {value} <= 100: spec.template.metadata.annotations.[{key}]"


def _traffic(targets, kind):
    if (total := sum(target["percent"] for target in targets)) != 100:
        yield f"the shares sum to {total} and not to 100: spec.traffic"
    tags = [target.get("tag") for target in targets]
    for index, target in enumerate(targets):
        path, tag = f"spec.traffic[{index}]", target.get("tag")
        if target["latestRevision"] == ("revisionName" in target):
            yield f"it must be false with a revisionName, and true without: {path}.latestRevision"
        if not 0 <= target["percent"] <= 100:
            yield f"expected 0 <= {target['percent']} <= 100: {path}.percent"
        if tag and (tags.count(tag) > 1 or not DNS_LABEL.fullmatch(tag)):
            yield f"{tag} is not a unique DNS label: {path}.tag"
        for field in ("url", "configurationName") if kind == "Service" else ("url",):
            if field in target:
                yield f"{pod_rules.DISALLOWED}: {path}.{field}"
        if kind == "Route" and ("revisionName" in target) == ("configurationName" in target):
            yield f"expected exactly one: {path}.configurationName, {path}.revisionName"
