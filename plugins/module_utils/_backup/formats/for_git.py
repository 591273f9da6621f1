# SPDX-License-Identifier: GPL-3.0-or-later
"""The format manifests: plain objects, for a team that keeps its Services in git from now on."""

from __future__ import annotations

import os
from urllib.parse import quote

from ..._core import names
from ..._core.bundle import Bundle
from ..._core.lists import some
from ..._core.objects import SERVING_GROUP, Key, Object, dig, key_of
from ..._kinds import helm
from ..._kinds.secret import unversioned
from . import lossy
from .format import Format, Writer

KIND = "List"
KUSTOMIZATION = "kustomization.yaml"


def objects(bundle: Bundle, warnings: list[str]) -> list[Object]:
    """Each template stays as it is, defaults and all, since any change to it would make a Revision."""
    for workload in bundle.workloads:
        lossy.check(workload, FORMAT.name, warnings)
        own = dig(workload.template, "metadata", "name")
        if pinned := sorted({target.get("revisionName") or "" for target in workload.targets} - {"", own}):
            warnings.append(
                f"{workload.title}: its traffic names {some(pinned)}, which these files cannot make again in another "
                "cluster. Keep a backup for that."
            )
        if own:
            warnings.append(f"{workload.title}: its template is named {own}. Change or remove that at the next deploy.")
    # Helm's records of its releases are its own state, and nothing to deploy.
    deployed = [obj for obj in bundle.objects if not helm.recorded_release(obj)]
    if sealed := [key_of(obj) for obj in deployed if "sealedData" in obj]:
        warnings.append(f"Left out {some(sealed)}: kubectl cannot apply a sealed Secret.")
    plain = [unversioned(obj) for obj in deployed if "sealedData" not in obj]
    return [_unmarked(lossy.applicable(obj)) for obj in (*plain, *(workload.manifest for workload in bundle.workloads))]


def _unmarked(obj: Object) -> Object:
    meta = dict(obj["metadata"])
    for field in ("labels", "annotations"):
        meta[field] = {name: value for name, value in meta.get(field, {}).items() if not name.startswith(names.OURS)}
    return obj | {"metadata": {field: value for field, value in meta.items() if value}}


def path_of(dest: str, key: Key) -> str:
    """Such as shop/service-cart.yaml for Knative's Service, and shop/core-service-db.yaml for Kubernetes' own."""
    is_plain = key.group == SERVING_GROUP or (not key.group and key.kind != "Service")
    words = [key.kind.lower(), key.name] if is_plain else [key.group or "core", key.kind.lower(), key.name]
    return os.path.join(dest, quote(key.namespace, safe=""), quote("-".join(words), safe="") + ".yaml")


def kustomization(dest: str, paths: set[str]) -> Object:
    resources = sorted(os.path.relpath(path, dest) for path in paths)
    return {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": resources}


def _as_list(bundle: Bundle, warnings: list[str]) -> Object:
    return {"apiVersion": "v1", "items": objects(bundle, warnings), "kind": KIND}


FORMAT = Format("manifests", Writer(KIND, _as_list, lambda _document: "", needs_advice=True))
