# SPDX-License-Identifier: GPL-3.0-or-later
"""Kubernetes objects as plain dictionaries, and the short ways to read them."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from . import names

Object = dict[str, Any]


SERVING_GROUP = "serving.knative.dev"
SERVING = SERVING_GROUP + "/v1"


class Key(NamedTuple):
    """Identifies an object across API versions. The namespace is "" where the object names none."""

    group: str
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.title}"

    @property
    def title(self) -> str:
        """NAMESPACE/NAME, as the option names takes it."""
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


def key_of(obj: Object) -> Key:
    meta = obj["metadata"]
    return Key(obj["apiVersion"].rpartition("/")[0], obj["kind"], meta.get("namespace") or "", meta["name"])


def dig(value: Any, *path: str) -> Any:
    """The value at a path of keys, or None where the path ends early."""
    for step in path:
        if not isinstance(value, dict):
            return None
        value = value.get(step)
    return value


def copied(value: Any) -> Any:
    """A deep copy of JSON-like data, several times as fast as copy.deepcopy."""
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value


def containers(pod: Object) -> list[Object]:
    return [*(pod.get("containers") or []), *(pod.get("initContainers") or [])]


def without_nulls(value: Any) -> Any:
    """A deep copy. The API server drops null fields too; empty maps and strings mean something and stay."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [without_nulls(item) for item in value]
    return value


def controller(obj: Object) -> Object | None:
    return next((ref for ref in obj["metadata"].get("ownerReferences") or [] if ref.get("controller")), None)


def condition(obj: Object | None, kind: str = "Ready") -> Object:
    return next((c for c in dig(obj, "status", "conditions") or [] if c.get("type") == kind), {})


def is_current(obj: Object) -> bool:
    """Whether the status describes this spec."""
    if obj.get("kind") == "Service" and condition(obj).get("reason") == "NewObservedGenFailure":
        # Knative raises observedGeneration even where it could not pass the change on to the Configuration.
        return False
    return bool(dig(obj, "status", "observedGeneration") == obj["metadata"].get("generation"))


def our_json(obj: Object | None, annotation: str, kind: type) -> Any:
    """The value of one of our JSON annotations; an empty one where it is missing or was edited."""
    try:
        value = json.loads(dig(obj, "metadata", "annotations", annotation))
    except (TypeError, ValueError):
        return kind()
    return value if isinstance(value, kind) else kind()


def uid(obj: Object | None) -> str:
    return str(dig(obj, "metadata", "uid") or "")


def label(obj: Object | None, key: str) -> str:
    return str(dig(obj, "metadata", "labels", key) or "")


def annotation(obj: Object | None, key: str) -> str:
    return str(dig(obj, "metadata", "annotations", key) or "")


def is_being_deleted(obj: Object | None) -> bool:
    return bool(dig(obj, "metadata", "deletionTimestamp"))


def template_of(obj: Object | None) -> Object:
    return dig(obj, "spec", "template") or {}


def controls(owner: Object | None, obj: Object | None) -> bool:
    return bool(owner and obj and dig(controller(obj), "uid") == uid(owner))


def is_ready(obj: Object | None) -> bool:
    return bool(obj and condition(obj).get("status") == "True" and is_current(obj))


def generation_label(obj: Object) -> int | None:
    label = str(dig(obj, "metadata", "labels", names.GENERATION))
    return int(label) if re.fullmatch(r"[0-9]{1,18}", label) else None


# "version" is ours, on a Secret.
_NOT_CONTENT = ("apiVersion", "kind", "metadata", "status", "version")


def content(obj: Object) -> Object:
    """What an object says, without its identity, its metadata and its status."""
    return {field: value for field, value in obj.items() if field not in _NOT_CONTENT}


def without_content(obj: Object) -> Object:
    return {field: value for field, value in obj.items() if field in _NOT_CONTENT}


def identity(key: Key | None) -> Object:
    if key is None:
        return dict.fromkeys(("namespace", "name", "kind"))
    return {"namespace": key.namespace, "name": key.name, "kind": key.kind}


def configuration_of(revision: Object) -> str | None:
    owners = [ref for ref in revision["metadata"].get("ownerReferences") or [] if ref.get("kind") == "Configuration"]
    labels = revision["metadata"].get("labels") or {}
    name: str | None = owners[0].get("name") if owners else labels.get(names.CONFIGURATION) or labels.get(names.SERVICE)
    return name


def serves(pod: Object) -> bool:
    return condition(pod).get("status") == "True" and not is_being_deleted(pod)
