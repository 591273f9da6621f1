# SPDX-License-Identifier: GPL-3.0-or-later
"""The run of a switch: find what acts by itself, check all of it, and then switch it side by side."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..._backup import dormancy
from ..._cluster.client import Cluster
from ..._core.errors import KnopsError
from ..._core.lists import some
from ..._core.objects import Key, Object, key_of, uid
from ..._core.parallel import each
from ..._core.progress import Progress
from ..._kinds import api, kind_names
from ..._restore.target.rights import Right
from ..._source.awake import AwakeCluster
from ..._source.collect import collect
from ..._source.options import ExportOptions
from .. import preflight
from . import apply
from .plan import Switching, needs_mark

_ROLE = "knops-activate"
# The words of include under which something may act by itself.
_ACTING = frozenset({"eventing", "domainmappings"})


@dataclass
class Switched:
    plans: list[Switching]
    # The Services that get or lose the mark of an activated copy.
    marks: list[Key]
    warnings: list[str] = field(default_factory=list)
    namespaces: set[str] = field(default_factory=set)
    failures: dict[Key, str] = field(default_factory=dict)
    plan_id: str = ""


def switch_all(params: Object, awake: AwakeCluster, cluster: Cluster, check_mode: bool, progress: Progress) -> Switched:
    """Both are the same cluster: one finds what is dormant too, and the other shows it as it is."""
    on = params["state"] == "active"
    with preflight.reading_as(_ROLE):
        run = _planned(_options(params, awake, on), awake, cluster, on)
    refusals = []
    for plan in run.plans:
        try:
            run.warnings += filter(None, [plan.check()])
        except KnopsError as error:
            refusals.append(str(error.about(plan.key)))
    if refusals:
        raise KnopsError("\n".join([*refusals, "Nothing was written"]))
    writes = [plan for plan in run.plans if plan.is_write]
    rights = {Right(key.namespace, "patch", api.SERVICE) for key in run.marks}.union(*map(_rights, writes))
    preflight.require(cluster, rights, _ROLE)
    facts = [on, run.marks, [[p.key, uid(p.stored), (p.stored or {}).get("spec"), p.record] for p in writes]]
    run.plan_id = preflight.approved(facts, params.get("expect_plan"))
    if check_mode:
        return run

    def carry_out(plan: Switching) -> None:
        try:
            apply.carry_out(cluster, plan, params["wait_timeout"], progress)
        except KnopsError as error:
            run.failures[plan.key] = str(error.about(plan.key))

    def mark(key: Key) -> None:
        try:
            apply.mark(cluster, key, on)
        except KnopsError as error:
            run.failures[key] = str(error.about(key))

    # The marks are outside the time in which neither cluster is active.
    each(mark, [] if on else run.marks)
    if not on and any(plan.switch and plan.switch.is_schedule for plan in writes):
        apply.await_calm(progress)
    each(carry_out, run.plans)
    each(mark, run.marks if on else [])
    return run


def _options(params: Object, awake: AwakeCluster, on: bool) -> ExportOptions:
    options = ExportOptions.from_params(params).with_namespaces(awake.namespace)
    selection = options.selection
    kinds = selection.include_kinds
    # No Service leads to a CronJob, and a fail-over must not depend on anybody remembering that there are some.
    if on and not (selection.names or selection.exclude or selection.labels or selection.query):
        for namespace in selection.namespaces or [""]:
            awake.list_if_allowed(api.CRON_JOB, namespace)
        kinds += (kind_names.name_of(api.CRON_JOB.group, api.CRON_JOB.name),) if awake.dormant else ()
    include = _ACTING if selection.include is None else selection.include & _ACTING
    return replace(options, selection=replace(selection, include=include, include_kinds=kinds), takes_account=False)


def _planned(options: ExportOptions, awake: AwakeCluster, cluster: Cluster, on: bool) -> Switched:
    bundle = collect(awake, options).bundle
    if not bundle.workloads:
        raise KnopsError(f"No Service is selected at {cluster.title}", "check namespaces, names and the context")
    if unread := bundle.coverage and bundle.coverage.unread:
        warnings = [f"What could not be read is not switched: {', '.join(unread)}."]
    else:
        warnings = []

    def plan(obj: Object) -> Switching:
        key = key_of(obj)
        kind = cluster.find_kind(obj["apiVersion"], key.kind)
        if kind is None:
            raise KnopsError(f"{cluster.title} no longer serves the kind of {key}", "Install that again")
        return Switching(kind, key, awake.stored(kind, key), awake.records(key.namespace).get(key), on)

    plans = each(plan, filter(dormancy.acts_alone, bundle.objects))
    if on and (unselected := awake.dormant - {plan.key for plan in plans}):
        warnings.append(f"Not selected, and so still dormant: {some(unselected)}.")
    selected = {workload.key for workload in bundle.workloads}
    services = [
        obj for name in sorted({key.namespace for key in selected}) for obj in cluster.listing(api.SERVICE, name)[0]
    ]
    return Switched(
        plans,
        [key_of(obj) for obj in services if key_of(obj) in selected and needs_mark(obj, on)],
        warnings,
        {key.namespace for key in selected},
    )


def _rights(plan: Switching) -> set[Right]:
    namespace = plan.key.namespace
    rights = {Right(namespace, "patch", plan.kind)}
    if plan.record:
        rights |= {Right(namespace, "create", plan.kind), Right(namespace, "delete", api.CONFIG_MAP)}
    # Whoever switches it off must be able to switch it on again.
    return rights | (
        {Right(namespace, "patch", plan.kind, "status")} if plan.switch and plan.switch.last_tick else set()
    )
