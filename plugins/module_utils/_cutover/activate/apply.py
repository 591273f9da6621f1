# SPDX-License-Identifier: GPL-3.0-or-later
"""The writes of a switch. Nothing is deleted but our own record of a held object."""

from __future__ import annotations

import time

from ..._backup import dormancy
from ..._cluster.client import Cluster
from ..._core import names, noted, patches
from ..._core.clock import timestamp
from ..._core.objects import Key, Object, annotation, dig, key_of, uid
from ..._core.progress import Progress
from ..._kinds import api
from ..._kinds.switch import Switch
from ..apply import edit, wait
from .plan import Switching, seconds_until_calm


def await_calm(progress: Progress) -> None:
    if seconds := seconds_until_calm(time.time()):
        progress.say(f"waiting {seconds:.0f} s, to switch between two ticks")
        time.sleep(seconds)


def carry_out(cluster: Cluster, plan: Switching, seconds: int, progress: Progress) -> None:
    if plan.switch and plan.on:
        _switch_on(cluster, plan, plan.switch)
    elif plan.switch and not plan.is_active:
        edit(
            cluster, plan.kind, plan.key, lambda obj: obj if dormancy.is_off(obj) else dormancy.switched(obj, on=False)
        )
        _see_off(cluster, plan, plan.switch, seconds, progress)
    elif plan.on and plan.record:
        _release(cluster, plan, plan.record)


def _switch_on(cluster: Cluster, plan: Switching, switch: Switch) -> None:
    key = plan.key
    if not plan.is_write:
        return
    if switch.last_tick and not plan.was_active:
        now = {"op": "add", "path": f"/status/{switch.last_tick}", "value": timestamp()}
        cluster.patch_status(plan.kind, key.namespace, key.name, [now])
    edit(cluster, plan.kind, key, lambda obj: dormancy.switched(obj, on=True))
    edit(cluster, plan.kind, key, dormancy.awake)


def _see_off(cluster: Cluster, plan: Switching, switch: Switch, seconds: int, progress: Progress) -> None:
    def awaited() -> str | None:
        found = cluster.get(plan.kind, plan.key.namespace, plan.key.name)
        is_seen = dig(found, "status", "observedGeneration") in (None, dig(found, "metadata", "generation"))
        is_off = is_seen and dig(found, "status", switch.field) in (None, switch.off)
        return None if is_off else "its controller to switch it off"

    wait(plan.key, awaited, seconds, progress)


def _release(cluster: Cluster, plan: Switching, record: Object) -> None:
    held = dormancy.held_in(record) or {}
    stored = plan.stored or cluster.create(plan.kind, held)
    managers = dig(held, "metadata", "managedFields")
    # As an import does: its fields go to the tool that deploys it.
    if managers and annotation(stored, names.APPLIED) == annotation(held, names.APPLIED):
        edit(
            cluster, plan.kind, plan.key, lambda obj: obj | {"metadata": obj["metadata"] | {"managedFields": managers}}
        )
    cluster.delete(api.CONFIG_MAP, plan.key.namespace, key_of(record).name, uid=uid(record))


def mark(cluster: Cluster, service: Key, on: bool) -> None:
    def marked(obj: Object) -> Object:
        result = patches.draft(obj)
        result["metadata"]["annotations"][names.ACTIVATED] = timestamp() if on else None
        return result

    edit(cluster, api.SERVICE, service, marked)
    edit(cluster, api.SERVICE, service, noted.untraced)
