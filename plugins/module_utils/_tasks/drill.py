# SPDX-License-Identifier: GPL-3.0-or-later
"""What drill.yml does: prove the wall, restore a backup behind it, measure, and remove the copy."""

from __future__ import annotations

import secrets
from collections import Counter
from dataclasses import replace

from .._backup import matched
from .._backup.formats import native
from .._cluster.client import Cluster
from .._core import caddy_image
from .._core.clock import now
from .._core.errors import KnopsError
from .._core.lists import some
from .._core.objects import Object, key_of
from .._core.outcome import Outcome
from .._core.problem import Effect, Problem
from .._core.progress import Progress
from .._core.results import failed
from .._drill import plan
from .._drill.apply import namespaces, wall
from .._drill.plan import Drill
from .._module import options
from .._module.run import Call
from .._report.view import title
from .._restore import approval
from .._restore.pipeline import INTERRUPTED, read_options
from .._restore.run.signals import stop_on_signal
from .._restore.settings import Settings
from .._restore.target.apply import TargetCluster
from .._source.load import load
from .kn_import import restore
from .sides import sides

# After Ctrl-C, Kubernetes finishes the deletions by itself.
_SECONDS_WHEN_INTERRUPTED = 5


def drill(call: Call, progress: Progress) -> Object:
    call = replace(call, params=call.params | {"origin": f"drill-{call.params['origin']}"})
    settings = read_options(call.params, call.check_mode)[0]
    with TargetCluster(call.params, "target") as cluster:
        planned = _planned(call.params, cluster, progress)
        plan_id, warnings = _approved(planned, call.params, settings)
        run_by = namespaces.user_of(cluster)
        if call.check_mode:
            result, proof = _restored(call, planned, None, progress), None
        else:
            result, proof = _carry_out(call, planned, cluster, settings.wait_timeout, progress)
        result = sides(call.params, cluster) | result
    result["warnings"] = [*warnings, *result.get("warnings", [])]
    return _judged(result, call, planned, proof, run_by) | {"plan_id": plan_id}


def _planned(params: Object, cluster: Cluster, progress: Progress) -> Drill:
    """Returns the plan, once all is checked that needs no write."""
    wanted = load(params, cluster.namespace, progress)
    if not wanted.bundle.workloads:
        raise KnopsError("No Service of the backup is selected", "check namespaces and names")
    planned = Drill(
        wanted,
        places=plan.scratch_namespaces(wanted, params["namespace_map"], secrets.token_hex(3)),
        are_lent=bool(params["namespace_map"]),
        origin=params["origin"],
        is_closed=params["network"] == "closed",
        image=(params["forwarder_image"] or "").strip() or caddy_image.OFFICIAL,
    )
    namespaces.require_removal(cluster, planned.lent, plan.restored_objects(wanted.before_maps))
    namespaces.refuse_in_use(cluster, planned.origin, planned.lent, set(map(key_of, wanted.bundle.objects)))
    if planned.is_closed:
        plan.refuse_mesh(planned, namespaces.existing(cluster, planned.lent))
        wall.require_rights(cluster, planned.namespaces)
        wall.refuse_openings(cluster, planned.origin, planned.lent)
    return planned


def _approved(planned: Drill, params: Object, settings: Settings) -> tuple[str, list[str]]:
    """Returns the plan's ID and warnings about it. Raises KnopsError where another plan was approved."""
    marks = approval.SecretMarks(planned.wanted, params)
    plan_id = plan.plan_id(planned, params, marks.of)
    problems = approval.problems(plan_id, marks, settings)
    if any(problem.effect.blocks for problem in problems):
        raise KnopsError(" ".join([*map(str, problems), "Nothing was written"]))
    return plan_id, list(map(str, problems))


def _carry_out(
    call: Call, planned: Drill, cluster: Cluster, seconds: int, progress: Progress
) -> tuple[Object, wall.Proof | None]:
    # What a killed drill has left. Namespaces of its own are not in the way, so nothing waits for those.
    left = namespaces.clear(cluster, planned.origin, planned.lent, seconds if planned.lent else 0, progress)
    if left and planned.lent:
        raise KnopsError(f"An earlier drill has left {some(left)}, which is not gone yet", "Look at its finalizers")
    result: Object = {}
    proof = None
    with stop_on_signal() as stop:
        try:
            namespaces.create(cluster, planned)
            try:
                if planned.is_closed:
                    given = (planned.origin, planned.namespaces, planned.image, seconds, progress, stop)
                    proof = wall.Wall(cluster, *given).prove()
                if stop.is_set():
                    raise KnopsError("The drill was interrupted")
            except KnopsError as error:
                result = _not_started(error)
            else:
                result = _restored(call, planned, proof, progress)
        finally:
            codes = [problem["code"] for problem in result.get("problems") or []]
            is_interrupted = not result or stop.is_set() or INTERRUPTED.code in codes
            patience = _SECONDS_WHEN_INTERRUPTED if is_interrupted else seconds
            left = namespaces.clear(cluster, planned.origin, planned.lent, patience, progress)
    if left:
        result["warnings"].append(f"{some(left)} is still being removed. The next drill clears what remains.")
    return result, proof


def _not_started(error: KnopsError) -> Object:
    problem = Problem.of("wall-not-proved", error, Effect.STOPS_RUN)
    nothing: Object = {"changed": True, "summary": {}, "services": [], "objects": [], "unchecked": [], "warnings": []}
    return failed(nothing, f"{problem}\nNo pod of the backup was started.", problem.code)


def _restored(call: Call, planned: Drill, proof: wall.Proof | None, progress: Progress) -> Object:
    """Imports the copy. Returns the import's result, with each Service's seconds counted from here."""
    copy = plan.isolated(planned)
    if proof:
        plan.hold_back(copy, proof.caddy, proof.holds_services_back)
    params = (call.params | dict.fromkeys(options.SELECTION)) | {
        "src": None,
        "bundle": native.to_document(copy),
        "namespace_map": planned.places,
        "rewrite_references": True,
        "patches": [*(call.params["patches"] or []), *plan.PATCHES],
        "dormant": True,
        "verify": True,
        "expect_plan": None,
    }
    began = progress.seconds()
    result = restore(replace(call, params=params), progress, notes_match=False)
    for service in result["services"]:
        if "seconds" in service:
            service["seconds"] = round(service["seconds"] - began, 1)
    return result


def _judged(result: Object, call: Call, planned: Drill, proof: wall.Proof | None, run_by: str) -> Object:
    """Returns the result with the verdict, and with what an auditor asks about it."""
    services, src = result["services"], call.params["src"]
    times = [service["seconds"] for service in services if "seconds" in service]
    if not (call.check_mode or len(times) == len(services) or result.get("failed")):
        result = failed(result, "Not every Service of the backup was restored: see services.")
    if proof and any(service["outcome"] == Outcome.FAILED.value for service in services):
        result = failed(result, plan.MAY_BE_THE_WALL)
    unasked = [title(service) for service in services if not service["checks_passed"]]
    not_proved = [
        *result["unchecked"],
        *([f"that {some(unasked)} answers rightly, since it has passed no check"] if unasked else []),
        *plan.not_restored(planned.wanted.before_maps),
        *([plan.FIRST_SECONDS] if proof and not proof.holds_services_back else []),
    ]
    time = matched.time_of(src)
    verdict = "FAILED" if result.get("failed") else "none, since this is a preview" if call.check_mode else "passed"
    facts = {
        "backup": matched.title_of(src),
        "backup_matched": time and time.isoformat(timespec="seconds"),
        "backup_age_seconds": time and round((now() - time).total_seconds()),
        "recovery_seconds": max(times) if verdict == "passed" else None,
        "wall": "proved" if proof else "not proved" if planned.is_closed else "open",
        "run_by": run_by,
        "checks_passed": dict(Counter(check for service in services for check in service["checks_passed"])),
        "not_tried": _not_tried(planned, services),
        "verdict": verdict,
    }
    left_out = plan.left_out_of(planned.wanted.before_maps)
    return result | {"source": src, "drill": facts, "unchecked": not_proved, "left_out": left_out}


def _not_tried(planned: Drill, services: list[Object]) -> list[str]:
    """Returns the Services of the backup that were not selected or not started, by their names in the backup."""
    tried = {(each["namespace"], each["name"]) for each in services if each["outcome"] != Outcome.SKIPPED.value}
    wanted = planned.wanted
    return wanted.unselected + [
        workload.title
        for workload in wanted.before_maps.workloads
        if (planned.places[workload.namespace or "*"], wanted.target_keys[workload.key].name) not in tried
    ]
