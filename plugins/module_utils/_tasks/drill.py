# SPDX-License-Identifier: GPL-3.0-or-later
"""What drill.yml does: restore a backup into scratch namespaces, measure, and remove the copy."""

from __future__ import annotations

import secrets
from dataclasses import replace

from .._backup import matched
from .._backup.formats import native
from .._backup.wanted import Wanted
from .._core.bundle import Bundle
from .._core.clock import now
from .._core.errors import KnopsError
from .._core.lists import some
from .._core.objects import Object, key_of
from .._core.progress import Progress
from .._drill import apply, plan
from .._module import options
from .._module.run import Call
from .._restore.pipeline import INTERRUPTED, read_options
from .._restore.run.signals import stop_on_signal
from .._restore.target.apply import TargetCluster
from .._source.load import load
from .kn_import import restore

# After Ctrl-C, Kubernetes finishes the deletions by itself.
_SECONDS_WHEN_INTERRUPTED = 5


def drill(call: Call, progress: Progress) -> Object:
    params: Object = call.params | {"origin": f"drill-{call.params['origin']}"}
    origin, seconds = params["origin"], read_options(params, call.check_mode)[0].wait_timeout
    with TargetCluster(params, "target") as cluster:
        wanted = load(params, cluster.namespace, progress)
        if not wanted.bundle.workloads:
            raise KnopsError("No Service of the backup is selected", "check namespaces and names")
        places = plan.scratch_namespaces(wanted, params["namespace_map"], secrets.token_hex(3))
        lent = set(places.values()) if params["namespace_map"] else set()
        copy = plan.isolated(wanted.before_maps, origin, params["network"] == "closed", places)
        apply.require_removal(cluster, lent, copy.objects)
        apply.refuse_in_use(cluster, origin, lent, set(map(key_of, wanted.bundle.objects)))
        # What a killed drill has left. Namespaces of its own are not in the way, so nothing waits for those.
        left = [] if call.check_mode else apply.clear(cluster, origin, lent, seconds if lent else 0, progress)
        if left and lent:
            raise KnopsError(f"An earlier drill has left {some(left)}, which is not gone yet", "Look at its finalizers")
    began, result = progress.seconds(), {}
    try:
        result = restore(replace(call, params=_for_import(params, copy, places)), progress, notes_match=False)
    finally:
        if not call.check_mode:
            is_interrupted = not result or INTERRUPTED.cause in result.get("msg", "")
            with stop_on_signal(), TargetCluster(params, "target") as cluster:
                left = apply.clear(
                    cluster, origin, lent, _SECONDS_WHEN_INTERRUPTED if is_interrupted else seconds, progress
                )
            if left and result:
                result["warnings"].append(f"{some(left)} is still being removed. The next drill clears what remains.")
    return _judged(result, params, wanted, began, call.check_mode)


def _for_import(params: Object, copy: Bundle, places: dict[str, str]) -> Object:
    return (params | dict.fromkeys(options.SELECTION)) | {
        "src": None,
        "bundle": native.to_document(copy),
        "namespace_map": places,
        "rewrite_references": True,
        "patches": [*(params["patches"] or []), *plan.PATCHES],
        "dormant": True,
        "verify": True,
    }


def _judged(result: Object, params: Object, wanted: Wanted, began: float, check_mode: bool) -> Object:
    for service in result["services"]:
        if "seconds" in service:
            service["seconds"] = round(service["seconds"] - began, 1)
    times = [service["seconds"] for service in result["services"] if "seconds" in service]
    unasked = [f"{s['namespace']}/{s['name']}" for s in result["services"] if "checks passed" not in s["message"]]
    not_proved = [
        *result["unchecked"],
        *([f"that {some(unasked)} answers rightly, since no check has asked it"] if unasked else []),
        *plan.not_restored(wanted.before_maps),
        *([plan.NEEDS_ENFORCEMENT] if params["network"] == "closed" else []),
    ]
    is_whole = len(times) == len(result["services"])
    if not (check_mode or is_whole or result.get("failed")):
        result |= {"failed": True, "msg": "Not every Service of the backup was restored: see services."}
    time, backup = matched.time_of(params["src"]), matched.title_of(params["src"])
    verdict = "FAILED" if result.get("failed") else "none, since this is a preview" if check_mode else "passed"
    facts = {
        "backup": backup,
        "backup_matched": time and time.isoformat(timespec="seconds"),
        "backup_age_seconds": time and round((now() - time).total_seconds()),
        "recovery_seconds": max(times) if verdict == "passed" else None,
        "verdict": verdict,
    }
    result.pop("plan_id", None)
    left_out = plan.left_out_of(wanted.before_maps)
    return result | {"source": params["src"], "drill": facts, "unchecked": not_proved, "left_out": left_out}
