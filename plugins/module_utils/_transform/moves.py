# SPDX-License-Identifier: GPL-3.0-or-later
"""namespace_map, name_map and domain_map: where each object goes, and every reference with it."""

from __future__ import annotations

import re
from typing import Any

from .._bundle import clean, history, uses
from .._errors import KnopsError
from .._model import names
from .._model.bundle import Bundle, Workload
from .._model.objects import Key, Object, dig, key_of
from .maps import Map

_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_SERVICE = r"(?=[a-z])" + _LABEL
_DOMAIN = rf"{_LABEL}(?:\.{_LABEL})*"
_LOCAL_URL = re.compile(r"(https?://)([a-z0-9-]+)\.([a-z0-9-]+)(?=\.svc\b)")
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
        self._held = {key.namespace for key in self._keys if key.kind != "ClusterDomainClaim"}
        self._owners = {(w.namespace, r.name): w.name for w in bundle.workloads for r in w.revisions}
        self._named = {
            (k.namespace, k.name) for k in self._keys if k.group == uses.SERVING_GROUP and k.kind in _BY_NAME
        }
        for namespace in sorted(self._held):
            if _PROJECT_NUMBER.fullmatch(namespace) and not self.namespaces.first(namespace, "*"):
                raise KnopsError(
                    f"The namespace {namespace} looks like a Google Cloud project number, as in a Cloud Run export: "
                    f'say where its Services go with namespace_map, such as {{"{namespace}": "my-namespace"}}.'
                )

    def __bool__(self) -> bool:
        return bool(self.namespaces or self.names or self.domains or (self._default and "" in self._held))

    def namespace(self, old: str) -> str:
        # "*" is for what the backup holds: a reference to knative-eventing stays one.
        return self.namespaces.first(old, *(["*"] if old in self._held else [])) or old or self._default

    def name(self, namespace: str, old: str) -> str:
        return (self.names.first(f"{namespace}/{old}", old) if (namespace, old) in self._named else None) or old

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
                f"name_map: Revision {old} would become {new}, which is over {names.LONGEST_NAME} characters: "
                f"choose a shorter name than {new_owner}."
            )
        return new

    def key(self, key: Key) -> Key:
        name = key.name
        if key.kind in ("DomainMapping", "ClusterDomainClaim"):
            name = self.domain(name)
        elif key.kind == "Revision":
            name = self.revision(key.namespace, name)
        elif key.kind in _BY_NAME and key.group in ("", uses.SERVING_GROUP):
            name = self.name(key.namespace, name)
        return key._replace(
            namespace="" if key.kind == "ClusterDomainClaim" else self.namespace(key.namespace), name=name
        )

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
        bundle.namespaces = self._namespace_labels(bundle)

    def _rename(self, obj: Object, key: Key) -> None:
        new = self.key(key)
        obj["metadata"].update({"name": new.name, "namespace": new.namespace} if new.namespace else {"name": new.name})

    def _workload(self, workload: Workload) -> None:
        key = workload.key
        self._traffic(workload.manifest, key)
        for revision in workload.revisions:
            revision.name = self.revision(key.namespace, revision.name)
        workload.latest_created = self.revision(key.namespace, workload.latest_created)
        workload.latest_ready = workload.latest_ready and self.revision(key.namespace, workload.latest_ready)
        if dig(workload.template, "metadata", "name"):
            workload.template["metadata"]["name"] = workload.latest_created
        self._rename(workload.manifest, key)

    def _traffic(self, obj: Object, key: Key) -> None:
        for target in obj["spec"].get("traffic") or []:
            if target.get("revisionName"):
                target["revisionName"] = self.revision(key.namespace, target["revisionName"], key.name)
            if target.get("configurationName"):
                target["configurationName"] = self.name(key.namespace, target["configurationName"])

    def _object(self, obj: Object, key: Key, warnings: list[str]) -> None:
        if key.kind == "Route":
            self._traffic(obj, key)
        elif key.kind == "ClusterDomainClaim":
            obj["spec"]["namespace"] = self.namespace(obj["spec"].get("namespace", ""))
        elif key.group:
            self._references(obj.get("spec"), key.namespace)
        self._rename(obj, key)
        secret = dig(obj, "spec", "tls", "secretName")
        if key.kind == "DomainMapping" and secret and obj["metadata"]["name"] != key.name:
            warnings.append(
                f"{key_of(obj)}: the certificate in Secret {secret} was made for {key.name}; "
                "replace it unless it covers the new name too."
            )

    def _references(self, value: Any, namespace: str) -> None:
        """Sources are of any kind, so a reference is known by its fields and not by its place."""
        if isinstance(value, dict):
            if isinstance(value.get("uri"), str):
                value["uri"] = self._url(value["uri"])
            if isinstance(value.get("kind"), str):
                self._reference(value, namespace)
            value = [
                item for field, item in value.items() if field not in ("template", "ceOverrides", "filter", "filters")
            ]
        for item in value if isinstance(value, list) else ():
            self._references(item, namespace)

    def _reference(self, ref: Object, namespace: str) -> None:
        if ref.get("namespace") and isinstance(ref["namespace"], str):
            namespace = ref["namespace"]
            ref["namespace"] = self.namespace(namespace)
        if isinstance(ref.get("name"), str):
            group = str(ref.get("group") or str(ref.get("apiVersion")).rpartition("/")[0])
            ref["name"] = self.key(Key(group, ref["kind"], namespace, ref["name"])).name

    def _url(self, url: str) -> str:
        local = _LOCAL_URL.match(url)
        if not local:
            return url
        return f"{local[1]}{self.name(local[3], local[2])}.{self.namespace(local[3])}{url[local.end() :]}"

    def _namespace_labels(self, bundle: Bundle) -> dict[str, dict[str, str]]:
        merged: dict[str, dict[str, str]] = {}
        for old, labels in sorted(bundle.namespaces.items()):
            new = self.namespace(old)
            kept = merged.setdefault(new, {})
            for label, value in labels.items():
                if kept.setdefault(label, value) != value:
                    bundle.warnings.append(
                        f"The namespaces that become {new} differ in the label {label}; it gets {kept[label]!r}."
                    )
        return merged


def _claim(origins: dict[Key, tuple[Key, Object | None]], new: Key, old: Key, content: Object | None) -> bool:
    """Whether the new name was free. Equal objects, such as one pull secret in two namespaces, may become one."""
    slot = new._replace(kind="Service") if new.kind == "Configuration" else new
    first, held = origins.setdefault(slot, (old, content))
    if first == old:
        return True
    if held is None or content is None or clean.unversioned(held) != clean.unversioned(content):
        raise KnopsError(
            f"{first} and {old} would both become {new}: map them apart, or leave one out of the selection."
        )
    return False
