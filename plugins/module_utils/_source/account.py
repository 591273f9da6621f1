# SPDX-License-Identifier: GPL-3.0-or-later
"""Account for each object in the selected namespaces: it is copied, or a controller made it, or it is named."""

from __future__ import annotations

from collections import defaultdict
from itertools import product

from .._backup import clean
from .._cluster.client import Cluster
from .._core import names, selectors
from .._core.bundle import Bundle, NotCopied, Workload
from .._core.objects import Object, dig, key_of
from .._kinds import api, conventions, handler_of, pods
from .._kinds.conventions import is_made_by_controller
from .._kinds.role_binding import accounts_of
from .._kinds.service_account import is_default_account
from .._references import edges

# These select nothing, and are many or large, so their names are enough.
_ONLY_NAMES = (*api.CORE.values(), api.POD)
_BINDINGS = (api.ROLE_BINDING, api.CLUSTER_ROLE_BINDING)


def take_account(cluster: Cluster, bundle: Bundle, namespaces: list[str]) -> tuple[list[NotCopied], list[str]]:
    """What is not copied, but for Serving's own kinds, and the resources that we may not list."""
    taken = {*map(key_of, bundle.objects), *edges.made_from(bundle.objects)}
    kinds = [kind for kind in cluster.authored_kinds if kind not in api.SERVING_KINDS]

    def is_left(obj: Object) -> bool:
        return key_of(obj) not in taken and not _is_derived(obj)

    listed = cluster.lists(product(kinds, namespaces), keep=is_left, only_metadata=True, patient=False)
    to_read = [what for what, found in listed.items() if found and what[0] not in _ONLY_NAMES]
    whole = cluster.lists(to_read, keep=is_left, patient=False)
    left = {key_of(obj): obj for found in (*listed.values(), *whole.values()) for obj in found or []}
    concerns = _Concerns(bundle)
    bindings = cluster.lists(product(_BINDINGS, [""]), keep=is_left, patient=False) if bundle.workloads else {}
    left |= {key_of(obj): obj for found in bindings.values() for obj in found or [] if concerns.of_binding(obj)}
    not_listed = {kind.resource for (kind, _namespace), found in listed.items() if found is None}
    if None in bindings.values():
        not_listed.add("the bindings of roles outside these namespaces")
    return [NotCopied(key, concerns.of(obj)) for key, obj in sorted(left.items())], sorted(not_listed)


def _is_derived(obj: Object) -> bool:
    """As far as its metadata tells."""
    key = key_of(obj)
    if is_default_account(key):
        return not clean.annotations_of(obj)
    return is_made_by_controller(obj) or not handler_of(key).is_portable(obj)


class _Concerns:
    """Says how an object that stays behind concerns what is copied."""

    def __init__(self, bundle: Bundle) -> None:
        self._workloads: dict[str, list[Workload]] = defaultdict(list)
        self._named_by: dict[tuple[str, str], str] = {}
        self._accounts = {key for key in map(key_of, bundle.objects) if api.SERVICE_ACCOUNT.has(key)}
        for obj in bundle.objects:
            self._named_by |= {(key_of(obj).namespace, word): str(key_of(obj)) for word in edges.words(obj)}
        for workload in bundle.workloads:
            self._workloads[workload.namespace].append(workload)
            self._named_by |= {(workload.namespace, word): workload.title for word in edges.words(workload)}
            self._accounts |= {pods.account_of(pod, workload.namespace) for pod in edges.pod_specs(workload)}

    def of(self, obj: Object) -> str:
        key = key_of(obj)
        if any(kind.has(key) for kind in api.CORE.values()):
            user = self._named_by.get((key.namespace, key.name))
            return f"{user} may use it" if user else ""
        if any(kind.has(key) for kind in _BINDINGS):
            return self.of_binding(obj)
        selecting = list(conventions.label_selectors(obj))
        # A host starts with its Service's name.
        words = {word.rpartition("://")[2].partition(".")[0] for word in edges.words(obj)}
        for workload in self._workloads[key.namespace]:
            if any(selectors.matches_object(selector, _pod_labels(workload)) for selector in selecting):
                return f"it selects {workload.title}"
            if workload.name in words:
                return f"it names {workload.title}"
        return ""

    def of_binding(self, binding: Object) -> str:
        for subject in accounts_of(binding):
            for account in sorted(self._accounts) if subject.name == "*" else self._accounts & {subject}:
                if account.namespace == subject.namespace:
                    return f"it gives rights to {account}"
        return ""


def _pod_labels(workload: Workload) -> dict[str, str]:
    own = dict.fromkeys((names.SERVICE, names.CONFIGURATION), workload.name)
    return (dig(workload.template, "metadata", "labels") or {}) | own
