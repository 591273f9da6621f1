"""What the webhook fills in, and what it drops or respells on the way."""

import re
from decimal import Decimal

from tests.cluster.standin.objects import CREATOR, LAST_MODIFIER, annotations, template_name

WRITABLE = ("emptyDir", "persistentVolumeClaim", "ephemeral")
BINARY = {"Ti": 2**40, "Gi": 2**30, "Mi": 2**20, "Ki": 2**10}
DECIMAL = {"T": 10**12, "G": 10**9, "M": 10**6, "k": 10**3, "": 1, "m": Decimal("0.001")}


def apply(obj, old, user, settings):
    """Default the object in place. `old` is None on creation, and `settings` is the data of config-defaults."""
    kind, spec = obj["kind"], obj.setdefault("spec", {})
    if kind == "Revision":
        _respell(spec)
        if not old:
            _pod(spec, creating=True)
            fill_resources(spec, settings)
        return
    if kind != "Route":
        template = spec.setdefault("template", {})
        template["metadata"] = {key: value for key, value in (template.get("metadata") or {}).items() if value}
        _respell(template.setdefault("spec", {}))
        if not (old and template_name(obj) and template_name(obj) == template_name(old)):
            _pod(template["spec"], creating=not old)
            fill_resources(template["spec"], settings)
    if kind == "Service" and not spec.get("traffic"):
        spec["traffic"] = [{"percent": 100}]
    for target in spec.get("traffic") or []:
        _drop_empty(target, "tag", "revisionName", "configurationName", "url")
        target.setdefault("latestRevision", "revisionName" not in target)
        target.setdefault("percent", 0)
    if kind == "Service" or not obj["metadata"].get("ownerReferences"):
        if not old:
            obj["metadata"]["annotations"] = annotations(obj) | {CREATOR: user, LAST_MODIFIER: user}
        elif old["spec"] != spec:
            obj["metadata"]["annotations"] = annotations(obj) | {LAST_MODIFIER: user}


def fill_resources(pod, settings):
    for container in pod.get("containers") or []:
        for resource in ("cpu", "memory"):
            for side in ("request", "limit"):
                if amount := settings.get(f"revision-{resource}-{side}"):
                    container["resources"].setdefault(side + "s", {}).setdefault(resource, _quantity(amount))


def _drop_empty(mapping, *keys):
    for key in keys:
        if not mapping.get(key):
            mapping.pop(key, None)


def _respell(pod):
    """What a trip through Go's types does."""
    _drop_empty(pod, "volumes", "initContainers", "imagePullSecrets", "serviceAccountName")
    for container in (pod.get("containers") or []) + pod.get("initContainers", []):
        _drop_empty(container, "args", "command", "env", "envFrom", "ports", "volumeMounts")
        for variable in container.get("env", []):
            _drop_empty(variable, "value")
        for mount in container.get("volumeMounts", []):
            _drop_empty(mount, "readOnly")
        container["resources"] = {
            side: {name: _quantity(amount) for name, amount in amounts.items()}
            for side, amounts in (container.get("resources") or {}).items()
            if amounts
        }


def _quantity(amount):
    """The shortest spelling: 0.5 is 500m, and 1024Mi is 1Gi."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)([KMGT]i|[kMGTm]?)", str(amount))
    if not match or not Decimal(match[1]):
        return str(amount)
    units = BINARY if match[2] in BINARY else DECIMAL
    value = Decimal(match[1]) * units[match[2]]
    return next((f"{int(value / size)}{unit}" for unit, size in units.items() if value % size == 0), str(amount))


def _pod(pod, creating):
    pod["timeoutSeconds"] = pod.get("timeoutSeconds") or 300
    pod.setdefault("containerConcurrency", 0)
    if creating:
        pod.setdefault("enableServiceLinks", False)
    containers, init = pod.get("containers") or [], pod.get("initContainers", [])
    taken = {container.get("name") for container in containers + init}
    for group, stem in ((containers, "user-container"), (init, "init-container")):
        names = ([stem] if len(group) == 1 else []) + [f"{stem}-{n}" for n in range(len(containers + init))]
        free = (name for name in names if name not in taken)
        for container in group:
            container["name"] = container.get("name") or next(free)
    writable = {volume.get("name") for volume in pod.get("volumes", []) if any(kind in volume for kind in WRITABLE)}
    for container in containers:
        if len(containers) == 1 or "ports" in container:
            _probe(container.setdefault("readinessProbe", {}))
        for mount in container.get("volumeMounts", []):
            if mount.get("name") not in writable:
                mount["readOnly"] = True


def _probe(probe):
    if not probe.keys() & {"httpGet", "exec", "grpc"}:
        probe.setdefault("tcpSocket", {})
    for kind in probe.keys() & {"httpGet", "tcpSocket"}:
        probe[kind].setdefault("port", 0)
    probe.setdefault("successThreshold", 1)
    if probe.get("periodSeconds"):
        probe.setdefault("failureThreshold", 3)
        probe.setdefault("timeoutSeconds", 1)
