# SPDX-License-Identifier: GPL-3.0-or-later
"""Where each object came from, as an annotation that it gets at the target, so that no other source prunes it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from .._core import names
from .._core.bundle import Bundle, Coverage
from .._core.objects import Key, Object, dig, key_of, our_json


def with_sources(bundle: Bundle, target_keys: Mapping[Key, Key], coverage: Coverage | None) -> Bundle:
    """target_keys has the name at the target of each object of the source."""
    if coverage is None:
        return bundle
    uids = dict(coverage.namespace_uids)
    # Equal objects of several namespaces may have become one.
    originals = defaultdict(list)
    for old, new in target_keys.items():
        originals[new].append(old)

    def noted(obj: Object) -> Object:
        keys = originals[key_of(obj)]
        known = [name for name in (names.KUBE_SYSTEM, *(key.namespace for key in keys)) if name in uids]
        source = {"objects": sorted(key.title for key in keys), "namespaceUIDs": {name: uids[name] for name in known}}
        annotations = obj["metadata"].get("annotations", {}) | {names.SOURCE: json.dumps(source, sort_keys=True)}
        return obj | {"metadata": obj["metadata"] | {"annotations": annotations}}

    workloads = [replace(workload, manifest=noted(workload.manifest)) for workload in bundle.workloads]
    return replace(bundle, workloads=workloads, objects=list(map(noted, bundle.objects)))


def originals_of(found: Object) -> list[tuple[str, str]]:
    """The namespace and the name that it had at its source. Nothing for what release 1.1 or an earlier one made."""
    titles = our_json(found, names.SOURCE, dict).get("objects")
    return [str(title).rpartition("/")[::2] for title in titles] if isinstance(titles, list) else []


def is_of_another_cluster(found: Object, coverage: Coverage) -> bool:
    """Without the right to kube-system, a namespace that was made again looks like another cluster's."""
    then, now = our_json(found, names.SOURCE, dict).get("namespaceUIDs"), dict(coverage.namespace_uids)
    both = then.keys() & now.keys() if isinstance(then, dict) else set()
    return any(dig(then, name) != now[name] for name in both & {names.KUBE_SYSTEM} or both)
