# SPDX-License-Identifier: GPL-3.0-or-later
"""A backup in memory. Every reader produces a Bundle; every writer and the restore take one."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from .objects import Key, Object, key_of
from .problem import Problem
from .traffic import resolve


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
    # It is older than its Service's SinkBinding, and runs without the sink's address.
    without_sink: bool = False
    # The split no longer names it, but a gradual rollout had not yet taken all of its requests.
    still_serving: bool = False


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
        return self.key.title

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


class NotCopied(NamedTuple):
    key: Key
    # How it concerns what is copied, such as "selects shop/cart". Empty where nothing shows that it does.
    concern: str = ""


@dataclass(frozen=True)
class Coverage:
    """What a read of a cluster looked for. Only inside it does a missing object prove that the source has none."""

    # The selection, as its options have it. No namespaces means all of them.
    namespaces: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    label_selectors: tuple[str, ...] = ()
    query: str | None = None
    include: tuple[str, ...] = ()
    include_kinds: tuple[str, ...] = ()
    # NAMESPACE/NAME of each Service that is at the source, in those namespaces, and that the bundle does not hold.
    left_out: tuple[str, ...] = ()
    # What could not be read, each in a few words. With any of these the read was partial.
    unread: tuple[str, ...] = ()
    # Every other object of those namespaces that no controller made, and the resources that could not be listed.
    not_copied: tuple[NotCopied, ...] = ()
    not_listed: tuple[str, ...] = ()
    # Of kube-system and of those namespaces, as far as they could be read. They tell one source from another.
    namespace_uids: tuple[tuple[str, str], ...] = ()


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
    # Likewise: what belongs with the Services, and was not taken.
    left_behind: list[Problem] = field(default_factory=list, compare=False, kw_only=True)
    # Likewise: the Services that forward a share of their requests to another cluster, with that share.
    shifted: dict[Key, int] = field(default_factory=dict, compare=False, kw_only=True)
    # Likewise: the objects that are dormant in the cluster that was read.
    dormant: set[Key] = field(default_factory=set, compare=False, kw_only=True)
    # The annotations that each namespace's author set.
    namespace_annotations: dict[str, dict[str, str]] = field(default_factory=dict)
    # None where the file cannot say.
    coverage: Coverage | None = None

    @property
    def messages(self) -> list[str]:
        return [*self.warnings, *self.about_shifts, *map(str, self.left_behind)]

    @property
    def about_shifts(self) -> list[str]:
        return [
            f"{key.title} is in a cut-over, and forwards {percent}% of its requests to another cluster. "
            "It is copied without that forwarding, with all traffic on its own Revisions."
            for key, percent in self.shifted.items()
        ]

    def sort(self) -> None:
        self.workloads.sort(key=lambda workload: (workload.namespace, workload.name))
        self.objects.sort(key=key_of)
