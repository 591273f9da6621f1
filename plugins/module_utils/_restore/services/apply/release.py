# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_import does with release_holds: end the holds that killed imports have left, each as it stands."""

from __future__ import annotations

import threading
from typing import NamedTuple

from ...._core.errors import KnopsError
from ...._core.objects import Key, Object, key_of, uid
from ...._core.outcome import Outcome
from ...._core.parallel import each
from ...._core.progress import Progress
from ...._core.traffic import split
from ...._kinds import api
from ...._source.options import ExportOptions
from ...run.context import Run
from ...run.tally import Tally
from ...settings import Settings
from ...target.state import KnativeSettings
from ...target.target import Target
from .. import dry_run
from ..plan import old_state
from . import undo
from .writer import ServiceWriter


class Released(NamedTuple):
    # Where holds were looked for.
    namespaces: list[str]
    # As kn_import returns them.
    services: list[Object]


def release_holds(target: Target, options: ExportOptions, settings: Settings, progress: Progress) -> Released:
    target.cluster.require_knative()
    selection = options.with_namespaces(target.cluster.namespace).selection
    namespaces = selection.namespaces or _namespaces_with_configurations(target)
    target.load(namespaces)
    keys = [key for key, obj in target.held(namespaces).items() if selection.covers_object(obj)]
    run = Run(target, progress, Tally(len(keys), progress, settings.check_mode), threading.Event())
    return Released(namespaces, each(lambda key: _entry(key, run, settings), keys))


def _namespaces_with_configurations(target: Target) -> list[str]:
    listed, _version = target.cluster.listing(api.CONFIGURATION, "", only_metadata=True)
    return sorted({key_of(obj).namespace for obj in listed})


def _entry(key: Key, run: Run, settings: Settings) -> Object:
    title = key.title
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
            cluster.delete(api.CONFIGURATION, key.namespace, key.name, uid=uid(parts.configuration))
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
