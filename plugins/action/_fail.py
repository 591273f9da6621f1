# SPDX-License-Identifier: GPL-3.0-or-later
"""Like ansible.builtin.fail, without a quote from the role's file."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._role_action import RoleAction


class ActionModule(RoleAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        return {"changed": False, "failed": True, "msg": self._task.args["msg"]}
