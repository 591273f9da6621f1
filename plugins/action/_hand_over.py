# SPDX-License-Identifier: GPL-3.0-or-later
"""Between the previews of two clusters and their switch: refuse what would be active in both, or in none."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..module_utils._core.lists import some
from ..module_utils._core.objects import Object
from ..plugin_utils._role_action import RoleAction

_IF_DOWN = (
    " Nothing was switched. If that cluster is down, run activate.yml with it as the source, and set"
    " migrate_source_is_down."
)


class ActionModule(RoleAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        giver, giving, taking = (self._task.args[name] for name in ("giver", "giving", "taking"))
        if "msg" in giving:
            # The rollback of a cut-over that has switched nothing needs no target.
            if giver == "target" and not _named(taking, was="dormant"):
                return {"goes_on": False, "warnings": [f"The target was left as it is. {giving['msg']}"]}
            return {"failed": True, "msg": giving["msg"] + (_IF_DOWN if giving.get("is_down") else "")}
        stopping = _named([entry for entry in giving["objects"] if entry["is"] == "dormant"], was="active")
        if giver == "source" and (lost := stopping - _named(taking)):
            cause = f"The target has no {some(lost)}, which would then be active nowhere. Nothing was switched."
            return {
                "failed": True,
                "msg": f"{cause} Import it with migrate_dormant, or leave it out of migrate_include.",
            }
        doubled = stopping & _named(taking, was="active")
        return {"goes_on": True, "warnings": [f"{some(doubled)} was active in both clusters."] if doubled else []}


def _named(objects: list[Object], was: str | None = None) -> Counter[str]:
    """Without the namespace, which a map may have changed."""
    return Counter(f"{entry['kind']} {entry['name']}" for entry in objects if was in (None, entry["was"]))
