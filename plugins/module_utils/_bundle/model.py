# SPDX-License-Identifier: GPL-3.0-or-later
"""A backup in memory. Every reader produces a Bundle; every writer and the restore take one."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

Object = dict[str, Any]

SERVING = "serving.knative.dev/v1"


class Key(NamedTuple):
    """Identifies an object across API versions. The namespace is "" where the object names none."""

    group: str
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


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


@dataclass
class Revision:
    """A Revision without the labels and annotations that tie it to one cluster."""

    name: str
    generation: int
    spec: Object
    labels: dict[str, str] = field(default_factory=dict)
    annotations: dict[str, str] = field(default_factory=dict)
    # "repository@sha256:..." or "" for each of containers(spec), in that order. Empty where none is known.
    digests: list[str] = field(default_factory=list)
    # None where the file does not say.
    ready: bool | None = None
    # Made from an unnamed template whose Revision the file does not name, so the target may choose the name.
    name_guessed: bool = False
    # Fields of a later release, kept for the next writer.
    unknown: Object = field(default_factory=dict)


@dataclass
class Workload:
    """A Service, or a Configuration that no Service owns, with its Revisions.

    Readers complete it: the Revisions are sorted by generation, and both latest_created (the template's
    Revision) and latest_ready, unless that is None, are among them.
    """

    manifest: Object
    revisions: list[Revision]
    # The Configuration's generation: at least that of every Revision.
    generation: int
    latest_created: str
    # None where no Revision was Ready. Where the file does not say, the template's Revision.
    latest_ready: str | None
    # Tags that only a label on their core Service makes cluster-local. "" is the untagged address.
    private_tags: list[str] = field(default_factory=list)
    # apiVersion, kind and name of the operator's object that controlled it.
    owner: dict[str, str] | None = None
    # A SinkBinding injected its sink's address, which was taken out.
    sink_bound: bool = False
    url: str = ""
    unknown: Object = field(default_factory=dict)

    @property
    def key(self) -> Key:
        return key_of(self.manifest)

    @property
    def kind(self) -> str:
        return self.key.kind

    @property
    def namespace(self) -> str:
        return self.key.namespace

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def title(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name

    @property
    def template(self) -> Object:
        template: Object = self.manifest["spec"]["template"]
        return template

    @property
    def targets(self) -> list[Object]:
        """The traffic as written in the spec. A target without a revisionName follows the latest ready Revision."""
        if self.kind != "Service":
            return []
        return self.manifest["spec"].get("traffic") or [{"latestRevision": True, "percent": 100}]

    @property
    def has_latest_target(self) -> bool:
        return any(not target.get("revisionName") for target in self.targets)

    @property
    def traffic(self) -> list[Object]:
        """The split that the Service serves or, in a gradual rollout, is heading for."""
        return resolve(self.targets, self.latest_ready or self.latest_created)

    def revision(self, name: str) -> Revision:
        return next(revision for revision in self.revisions if revision.name == name)


def resolve(targets: list[Object], latest: str) -> list[Object]:
    """Traffic targets as [{revision, percent, tag}], with tag None where there is none."""
    return [
        {"revision": t.get("revisionName") or latest, "percent": t.get("percent") or 0, "tag": t.get("tag") or None}
        for t in targets
    ]


@dataclass
class Bundle:
    """Workloads, and the cleaned objects around them: ConfigMaps, Secrets, Routes without a Service, Triggers...

    A Secret has "data" while it is plain, and "sealedData" and "sealedFor" in its place once sealed. One that was read
    from a cluster has "version", the source's UID and resource version, by which it keeps its ciphertext.
    """

    workloads: list[Workload] = field(default_factory=list)
    objects: list[Object] = field(default_factory=list)
    # Each namespace's labels, where they could be read.
    namespaces: dict[str, dict[str, str]] = field(default_factory=dict)
    unknown: Object = field(default_factory=dict)
    # For the user of this run; never written to a file.
    warnings: list[str] = field(default_factory=list, compare=False)

    def sort(self) -> None:
        self.workloads.sort(key=lambda workload: (workload.namespace, workload.name))
        self.objects.sort(key=key_of)
