# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_import does with release_holds: end the holds that killed imports have left, each as it stands."""

from __future__ import annotations

import threading

from .._apply import undo
from .._apply.run import Run
from .._apply.tally import Tally
from .._apply.writer import ServiceWriter
from .._bundle.selection import Selection
from .._cluster import kinds
from .._cluster.client import Cluster
from .._cluster.parallel import each
from .._errors import KnopsError
from .._model.objects import Key, Object, uid
from .._model.outcome import Outcome
from .._model.traffic import split
from .._module.run import Call
from .._plan import old_state
from .._plan.settings import Settings
from .._plan.target_state import KnativeSettings
from .._progress import Progress
from .._target import dry_run
from .._target.holds import held
from .._target.target import Target
from .import_result import counts


def release_holds(call: Call, progress: Progress) -> Object:
    settings, selection = Settings.from_params(call.params, call.check_mode), Selection.from_params(call.params)
    with Cluster(call.params, "target") as cluster:
        cluster.require_knative()
        target, namespaces = Target(cluster), selection.namespaces or [cluster.namespace]
        target.load(namespaces)
        keys = [key for key, obj in held(target, namespaces).items() if selection.covers_object(obj)]
        run = Run(target, progress, Tally(len(keys), progress, settings.check_mode), threading.Event())
        services = each(lambda key: _entry(key, run, settings), keys)
    failures = [service["message"] for service in services if service["outcome"] == Outcome.FAILED.value]
    result: Object = {
        "changed": bool(keys),
        "summary": counts(services),
        "services": services,
        "objects": [],
        "unchecked": [],
        "warnings": [] if keys else [f"No selected Service is held in namespace {', '.join(namespaces)}."],
    }
    return result | ({"failed": True, "msg": "\n".join(failures)} if failures else {})


def _entry(key: Key, run: Run, settings: Settings) -> Object:
    title = f"{key.namespace}/{key.name}"
    entry = {"namespace": key.namespace, "name": key.name, "kind": key.kind, "traffic": run.target.parts(key).served}
    try:
        message = _release(key, run, settings)
    except KnopsError as error:
        return entry | {"outcome": Outcome.FAILED.value, "message": str(error.about(title))}
    run.progress.say(f"{title} {'would be ' if settings.check_mode else ''}released")
    return entry | {"outcome": Outcome.UPDATED.value, "message": message, "changes": ["end the hold"]}


def _release(key: Key, run: Run, settings: Settings) -> str:
    parts, cluster = run.target.parts(key), run.target.cluster
    if parts.service is None and not parts.revisions:
        if not settings.check_mode:
            cluster.delete(kinds.CONFIGURATION, key.namespace, key.name, uid=uid(parts.configuration))
        return "the import had made only an empty, parked Configuration, which is removed"
    state = old_state.as_it_stands(parts, key.kind)
    drifted = bool(parts.configuration and not parts.is_parked and dry_run.has_drifted(cluster, parts.configuration))
    plan = old_state.plan_towards(state, key, parts, KnativeSettings(), drifted)
    said = [f"keeps its template, and serves {split(parts.served)}" if parts.served else "keeps its template"]
    if state["spec"].get("traffic") != (parts.service or {}).get("spec", {}).get("traffic"):
        said.append("Its traffic now names those Revisions, so give the next deploy a traffic block")
    if not settings.check_mode:
        with run.target.cache.following(key.namespace, key.name) as changed:
            writer = ServiceWriter(plan, run, changed, lambda: None, settings.wait_timeout, False)
            said += undo.end_hold_in(writer, state)
    return ". ".join(said)
