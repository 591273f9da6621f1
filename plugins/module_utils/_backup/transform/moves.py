# SPDX-License-Identifier: GPL-3.0-or-later
"""namespace_map, name_map and domain_map: where each object goes, and every reference with it."""

from __future__ import annotations

import copy
import re

from ..._core import names
from ..._core.bundle import Bundle, Workload
from ..._core.errors import KnopsError
from ..._core.objects import SERVING_GROUP, Key, Object, dig, key_of
from ..._kinds import handler_of, helm, owners
from ..._kinds.route import move_traffic
from ..._kinds.secret import unversioned
from ..._references import edges
from .. import deployed_by, history
from .maps import Map

_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_SERVICE = r"(?=[a-z])" + _LABEL
_DOMAIN = rf"{_LABEL}(?:\.{_LABEL})*"
_PROJECT_NUMBER = re.compile(r"[0-9]{9,}")
_BY_NAME = ("Service", "Configuration", "Route")


class Moves:
    def __init__(self, bundle: Bundle, params: Object, default_namespace: str) -> None:
        letters = 'at most 63 lower-case letters, digits and "-"'
        self.namespaces = Map(params, "namespace_map", rf"\*|{_LABEL}", _LABEL, f"a namespace's name: use {letters}")
        self.names = Map(
            params,
            "name_map",
            rf"(?:{_LABEL}/)?{_LABEL}",
            _SERVICE,
            f"a Service's name: use {letters}, and start with a letter",
        )
        self.domains = Map(
            params, "domain_map", _DOMAIN, _DOMAIN, "a domain, such as old.example", lambda t: t.lower().strip("*.")
        )
        self._default = default_namespace
        self._keys = {key_of(obj) for obj in (*bundle.objects, *(w.manifest for w in bundle.workloads))}
        self._held = {key.namespace for key in self._keys if handler_of(key).namespaced}
        self._owners = {(w.namespace, r.name): w.name for w in bundle.workloads for r in w.revisions}
        self._named = {(k.namespace, k.name) for k in self._keys if k.group == SERVING_GROUP and k.kind in _BY_NAME}
        self._tagged = {(w.namespace, host): w.name for w in bundle.workloads for host in edges.hosts(w)[1:]}
        for namespace in sorted(self._held):
            if _PROJECT_NUMBER.fullmatch(namespace) and not self.namespaces.first(namespace, "*"):
                raise KnopsError(
                    f"The namespace {namespace} looks like a Google Cloud project number, as in a Cloud Run export",
                    f'say where its Services go with namespace_map, such as {{"{namespace}": "my-namespace"}}',
                )

    def __bool__(self) -> bool:
        return bool(self.namespaces or self.names or self.domains or (self._default and "" in self._held))

    def namespace(self, old: str) -> str:
        # "*" is for what the backup holds: a reference to knative-eventing stays one.
        return self.namespaces.first(old, *(["*"] if old in self._held else [])) or old or self._default

    def name(self, namespace: str, old: str) -> str:
        return (self.names.first(f"{namespace}/{old}", old) if (namespace, old) in self._named else None) or old

    def host(self, namespace: str, old: str) -> str:
        service = self._tagged.get((namespace, old))
        return old.removesuffix(service) + self.name(namespace, service) if service else self.name(namespace, old)

    def domain(self, old: str) -> str:
        labels = old.split(".")
        for start in range(len(labels)):
            if suffix := self.domains.first(".".join(labels[start:])):
                return ".".join([*labels[:start], suffix])
        return old

    def revision(self, namespace: str, old: str, presumed_owner: str = "") -> str:
        owner = self._owners.get((namespace, old))
        if owner is None and presumed_owner and old.startswith(presumed_owner + "-"):
            owner = presumed_owner
        if owner is None or (new_owner := self.name(namespace, owner)) == owner:
            return old
        if number := history.number_in(old, owner):
            return names.generated_name(new_owner, number)
        new = f"{new_owner}-{old.removeprefix(owner + '-')}"
        if len(new) > names.LONGEST_NAME:
            raise KnopsError(
                f"name_map: Revision {old} would become {new}, which is over {names.LONGEST_NAME} characters",
                f"choose a shorter name than {new_owner}",
            )
        return new

    def key(self, key: Key) -> Key:
        handler = handler_of(key)
        if key.group == SERVING_GROUP and key.kind == "Revision":
            name = self.revision(key.namespace, key.name)
        elif key.group == SERVING_GROUP and key.kind in _BY_NAME:
            name = self.name(key.namespace, key.name)
        else:
            name = handler.new_name(key, self)
        return key._replace(namespace=self.namespace(key.namespace) if handler.namespaced else "", name=name)

    def apply(self, bundle: Bundle) -> None:
        origins: dict[Key, tuple[Key, Object | None]] = {}
        for workload in bundle.workloads:
            for key in (
                workload.key,
                *(workload.key._replace(kind="Revision", name=r.name) for r in workload.revisions),
            ):
                _claim(origins, self.key(key), key, None)
            self._workload(workload)
        kept = []
        for obj in bundle.objects:
            key = key_of(obj)
            self._object(obj, key, bundle.warnings)
            if _claim(origins, key_of(obj), key, obj):
                kept.append(obj)
        bundle.objects = kept
        bundle.namespaces = self._merged(bundle.namespaces, "label", bundle.warnings)
        bundle.namespace_annotations = self._merged(bundle.namespace_annotations, "annotation", bundle.warnings)

    def rename_within_namespace(self, obj: Object) -> None:
        """name_map and domain_map alone, for a manifest that is not among the bundle's."""
        staying, key = copy.copy(self), key_of(obj)
        staying.namespaces = Map({}, "namespace_map", "", "", "")
        if key.group == SERVING_GROUP and key.kind in ("Service", "Configuration"):
            move_traffic(obj, key, staying)
            if name := dig(obj, "spec", "template", "metadata", "name"):
                obj["spec"]["template"]["metadata"]["name"] = self.revision(key.namespace, name, key.name)
        staying._object(obj, key, [])

    def _rename(self, obj: Object, key: Key) -> None:
        helm.move_mark(obj, self.namespace)
        new = self.key(key)
        obj["metadata"].update({"name": new.name, "namespace": new.namespace} if new.namespace else {"name": new.name})

    def _workload(self, workload: Workload) -> None:
        key = workload.key
        move_traffic(workload.manifest, key, self)
        for revision in workload.revisions:
            revision.name = self.revision(key.namespace, revision.name)
        workload.latest_created = self.revision(key.namespace, workload.latest_created)
        workload.latest_ready = workload.latest_ready and self.revision(key.namespace, workload.latest_ready)
        if dig(workload.template, "metadata", "name"):
            workload.template["metadata"]["name"] = workload.latest_created
        self._rename(workload.manifest, key)

    def _object(self, obj: Object, key: Key, warnings: list[str]) -> None:
        warnings += handler_of(key).move(obj, key, self)
        owners.move(obj, key.namespace, self)
        self._rename(obj, key)

    def _merged(self, entries: dict[str, dict[str, str]], what: str, warnings: list[str]) -> dict[str, dict[str, str]]:
        """The labels or the annotations of each namespace, by its new name."""
        merged: dict[str, dict[str, str]] = {}
        for old, own in sorted(entries.items()):
            new = self.namespace(old)
            kept = merged.setdefault(new, {})
            for name, value in own.items():
                if kept.setdefault(name, value) != value:
                    warnings.append(
                        f"The namespaces that become {new} differ in the {what} {name}; it gets {kept[name]!r}."
                    )
        return merged


def _claim(origins: dict[Key, tuple[Key, Object | None]], new: Key, old: Key, content: Object | None) -> bool:
    """Whether the new name was free. Equal objects, such as one pull secret in two namespaces, may become one."""
    slot = new._replace(kind="Service") if new.kind == "Configuration" else new
    first, held = origins.setdefault(slot, (old, content))
    if first == old:
        return True
    if held is None or content is None or _substance(held) != _substance(content):
        raise KnopsError(
            f"{first} and {old} would both become {new}", "map them apart, or leave one out of the selection"
        )
    return False


def _substance(obj: Object) -> Object:
    return deployed_by.without_record(unversioned(obj))
