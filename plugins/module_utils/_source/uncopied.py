# SPDX-License-Identifier: GPL-3.0-or-later
"""The objects around the Services at the source that are not taken along and may matter."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._core import names
from .._core.bundle import Bundle
from .._core.objects import Key, Object, key_of
from .._core.parallel import each
from .._kinds import api, handler_of
from .._kinds.api import Kind
from .._kinds.role_binding import accounts_of
from .._references import calls, edges

_NOT_KNATIVES = f"!{names.ROUTE},!{names.KNATIVE}revision"


@dataclass(frozen=True)
class Uncopied:
    """Under the source's names. A file tells none of this."""

    network_policies: list[Key] = field(default_factory=list)
    # Each with the ServiceAccount, of those that are copied or used, to which it gives rights.
    role_bindings: dict[Key, Key] = field(default_factory=dict)
    # Kubernetes' own Services, in the namespaces that some setting may name.
    core_services: set[Key] = field(default_factory=set)
    # The resources that could not be listed.
    unchecked: list[str] = field(default_factory=list)


def look_around(cluster: Cluster, bundle: Bundle) -> Uncopied:
    namespaces = sorted({workload.namespace for workload in bundle.workloads})
    taken = set(map(key_of, bundle.objects))
    answering = calls.answering(bundle)
    called = {host.namespace for named in calls.hosts(bundle).values() for host in named if host.key not in answering}
    wanted = [(kind, name) for kind in (api.NETWORK_POLICY, api.ROLE_BINDING) for name in namespaces]
    wanted += [(api.CORE_SERVICE, name) for name in namespaces if name in called]
    unchecked: set[str] = set()

    def listed(what: tuple[Kind, str]) -> list[Object]:
        try:
            return cluster.listing(*what, selector=_NOT_KNATIVES, patient=False)[0]
        except ApiError as error:
            if error.status != 403 and error.status < 500:
                raise
            unchecked.add(what[0].resource)
            return []

    found = {key_of(obj): obj for objects in each(listed, wanted) for obj in objects}
    left = {key: obj for key, obj in found.items() if key not in taken and handler_of(key).is_portable(obj)}
    accounts = taken | {use.key for workload in bundle.workloads for use in edges.pod_uses(workload)}
    bindings = {key: obj for key, obj in left.items() if key.kind == api.ROLE_BINDING.name}
    return Uncopied(
        network_policies=[key for key in left if key.kind == api.NETWORK_POLICY.name],
        role_bindings={
            key: account for key, obj in bindings.items() for account in accounts_of(obj) if account in accounts
        },
        core_services={key for key in found if key.kind == api.CORE_SERVICE.name},
        unchecked=sorted(unchecked),
    )
