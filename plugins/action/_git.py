# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs _git and says which commit it read or pushed."""

from __future__ import annotations

import os
from typing import Any

from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.utils.display import Display

from ..plugin_utils._role_action import UnquotedAction


class ActionModule(NormalAction, UnquotedAction):  # type: ignore[misc]
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        if self._connection.transport == "local":
            # Each task runs in a child of the playbook's process.
            self._task.args = {**self._task.args, "run_pid": os.getppid()}
        result: dict[str, Any] = super().run(tmp, task_vars)
        if result.get("commit") and not self._task.no_log:
            Display().display(f"{'Pushed' if result.get('changed') else 'Reading'} commit {result['commit']}")
        return result
