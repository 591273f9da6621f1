# SPDX-License-Identifier: GPL-3.0-or-later
"""Restart the pods that run with settings which this run has changed, or name them.

A new annotation on a Revision reaches its pod template, so Kubernetes replaces the pods while the old ones serve.
"""

from __future__ import annotations

from dataclasses import replace

from ..._cluster.errors import ApiError, if_allowed
from ..._core import names
from ..._core.clock import now
from ..._core.objects import Key, Object, annotation, configuration_of, dig, is_current, template_of
from ..._core.outcome import Outcome
from ..._core.parallel import each
from ..._core.problem import Effect, Problem
from ..._kinds import api
from ..._kinds.api import REVISION
from ..plan.import_plan import ImportPlan
from ..run.context import Run, poll
from ..run.tally import Tally
from . import plan as restarts
from .plan import Reader

# Under our usual name, the write would pass for an import's, and hide the edits before it.
_MANAGER = names.MANAGER + " restart"
_SECONDS = 120


def stale_pods(plan: ImportPlan, run: Run, planned: list[Reader], may_restart: bool) -> ImportPlan:
    # A setting that could not be written, or that was put back, is no reason.
    narrowed = [reader._replace(settings=list(filter(run.tally.is_restored, reader.settings))) for reader in planned]
    readers = [reader for reader in narrowed if reader.settings and _still_runs(reader, run)]
    if not may_restart or run.stop.is_set():
        return plan.with_problems(restarts.not_restarted(readers))
    # The old code of a Service whose new code failed may not start with the new settings.
    failed = {key[2:] for key, result in run.tally.services.items() if result.outcome is Outcome.FAILED}
    left = [r for r in readers if r.key.kind == "Revision" and (r.key.namespace, configuration_of(r.found)) in failed]
    readers = [reader for reader in readers if reader not in left]
    found = each(lambda reader: _restart(plan, run, reader), readers, plan.settings.concurrency)
    for reader, problem in zip(readers, found, strict=True):
        if not problem:
            note_restart(run.tally, reader)
    return plan.with_problems([*filter(None, found), *restarts.not_restarted(left)])


def note_restart(tally: Tally, reader: Reader) -> None:
    tally.changed = True
    for key in tally.objects.keys() & reader.settings:
        result = tally.objects[key]
        tally.objects[key] = replace(result, changes=[*result.changes, f"restart the pods of {reader.key}"])


def _still_runs(reader: Reader, run: Run) -> bool:
    """A Revision that this run took all traffic from ends by itself."""
    if reader.key.kind != "Revision":
        return True
    now = run.target.cache.get(REVISION, reader.key.namespace, reader.key.name)
    parts = run.target.parts(reader.key._replace(kind="Service", name=configuration_of(reader.found) or ""))
    is_idle = bool(parts.service) and reader.key.name not in {target["revision"] for target in parts.served}
    return now is not None and restarts.has_pods(now) and not is_idle


def _restart(plan: ImportPlan, run: Run, reader: Reader) -> Problem | None:
    key, cluster, mark = reader.key, run.target.cluster, now().isoformat()
    is_revision = key.kind == "Revision"
    kind = REVISION if is_revision else plan.target.kinds[key]
    try:
        found = cluster.get(kind, key.namespace, key.name)
        if found is None:
            return None
        holder, path = (found, "") if is_revision else (template_of(found), "/spec/template")
        operations: list[Object] = [
            {"op": "add", "path": f"{path}/metadata/annotations/{names.RESTARTED_AT.replace('/', '~1')}", "value": mark}
        ]
        if not dig(holder, "metadata", "annotations"):
            operations.insert(0, {"op": "add", "path": f"{path}/metadata/annotations", "value": {}})
        cluster.patch(kind, key.namespace, key.name, operations, manager=_MANAGER)
    except ApiError as error:
        cause = f"The pods of {key} keep their old settings, since they could not be restarted: {error.cause}"
        return Problem("pods-not-restarted", Effect.BY_HAND, cause, "Restart them as docs/application.md shows")
    run.progress.say(f"{key} restarts its pods")
    if (
        plan.settings.wait
        and (is_revision or key.kind == api.DEPLOYMENT.name)
        and not _is_rolled_out(plan, run, key, mark)
    ):
        cause = f"The new pods of {key} are not Ready yet, so its old ones still serve, with the old settings"
        return Problem(
            "restart-not-ready", Effect.WARNS, cause, "Look at the new pods: they may not start with the new settings"
        )
    return None


def _is_rolled_out(plan: ImportPlan, run: Run, key: Key, mark: str) -> bool:
    """True also where we may not look, or where no controller says."""
    cluster = run.target.cluster

    def deployments() -> list[Object]:
        if key.kind != "Revision":
            return list(filter(None, [cluster.get(api.DEPLOYMENT, key.namespace, key.name)]))
        return cluster.listing(api.DEPLOYMENT, key.namespace, selector=f"{names.REVISION}={key.name}")[0]

    def is_done() -> bool:
        return all(_runs_only(obj, mark) for obj in if_allowed(deployments) or [] if dig(obj, "status", "replicas"))

    seconds = min(_SECONDS, plan.settings.wait_timeout)
    poll(run, str(key), lambda waited: None if waited >= seconds or is_done() else "its new pods")
    return is_done()


def _runs_only(deployment: Object, mark: str) -> bool:
    status = deployment["status"]
    counts = {status.get(field) for field in ("replicas", "updatedReplicas", "availableReplicas")}
    return (
        annotation(template_of(deployment), names.RESTARTED_AT) == mark and is_current(deployment) and len(counts) == 1
    )
