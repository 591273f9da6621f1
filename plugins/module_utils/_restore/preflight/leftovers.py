# SPDX-License-Identifier: GPL-3.0-or-later
"""No object without an owner has the name of one that Knative must make, as after a Velero restore of a namespace.

Knative would only say NotOwned, of one object at a time.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ..._core import names
from ..._core.objects import Object, controller, label
from ..._core.parallel import each
from ..._core.problem import Effect, Problem
from ..._kinds import api
from ..._kinds.api import Kind
from ..._kinds.knative_children import CHILDREN
from ..plan.import_plan import ImportPlan
from ..services.plan.service_plan import ServicePlan
from ..target.target import Target


def problems(plan: ImportPlan, target: Target) -> Iterator[Problem]:
    absent = plan.target.absent_namespaces
    growing = [s for s in plan.changing if (s.missing or not s.parts.route) and s.workload.namespace not in absent]
    lists = [(kind, name) for name in sorted({s.workload.namespace for s in growing}) for kind in CHILDREN]
    read = partial(target.cluster.list_if_allowed, keep=lambda obj: not controller(obj), only_metadata=True)
    ownerless = dict(zip(lists, each(lambda what: read(*what) or [], lists), strict=True))
    for service in growing:
        namespace = service.workload.namespace
        found = [
            (kind, obj) for kind in CHILDREN for obj in ownerless[kind, namespace] if _is_in_the_way(service, kind, obj)
        ]
        if found:
            yield _problem(service, found, target)


def _is_in_the_way(plan: ServicePlan, kind: Kind, obj: Object) -> bool:
    endings, is_of_routes = CHILDREN[kind]
    name, revisions = obj["metadata"]["name"], [revision.name for revision in plan.missing]
    # Kubernetes keeps these for each core Service that has a selector, and removes them with it.
    if kind == api.ENDPOINTS and (name.endswith("-private") or not _is_knatives(obj)):
        return False
    # A long name is shortened with a hash, and then the label tells.
    if label(obj, names.REVISION) in revisions or any(name == rev + end for rev in revisions for end in endings):
        return True
    if not is_of_routes or not plan.is_service or plan.parts.route:
        return False
    service = plan.workload.name
    hosts = {service, *(f"{target['tag']}-{service}" for target in plan.workload.traffic if target["tag"])}
    return name in hosts or label(obj, names.ROUTE) == service


def _is_knatives(obj: Object) -> bool:
    return bool(label(obj, names.REVISION) or label(obj, names.ROUTE))


def _problem(plan: ServicePlan, found: list[tuple[Kind, Object]], target: Target) -> Problem:
    workload = plan.workload
    listed = ", ".join(f"{kind.name} {obj['metadata']['name']}" for kind, obj in found)
    cause = (
        f"{workload.title}: Knative must make objects whose names are taken at the target by {listed}, with no owner"
    )
    if not all(_is_knatives(obj) for _kind, obj in found):
        return Problem(
            "name-taken", Effect.FAILS, cause, "Remove those, or restore under another name with name_map", workload.key
        )
    resources = [f"{kind.resource}/{obj['metadata']['name']}" for kind, obj in found]
    command = target.cluster.kubectl("delete", "--namespace", workload.namespace, *resources)
    way_out = f"They are copies of Knative's own, as Velero leaves them. Remove them with `{command}` and run again"
    return Problem("name-taken", Effect.FAILS, cause, way_out, workload.key)
