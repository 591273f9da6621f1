# SPDX-License-Identifier: GPL-3.0-or-later
"""The last task of each playbook, which also runs after a failure: publish the run's gauges."""

from __future__ import annotations

import time
from typing import Any

from ansible.constants import LOCALHOST

from ..module_utils._core.errors import KnopsError
from ..plugin_utils import _metrics
from ..plugin_utils._role_action import RoleAction
from ..plugin_utils._settings import is_unset


class ActionModule(RoleAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        args, variables, ended = self._task.args, task_vars or {}, time.time()
        if is_unset(args["to"]) or self._task.check_mode:
            return {"changed": False}
        result, host = variables.get("migrate_result") or {}, variables["inventory_hostname"]
        # From the variables, so that a run which reaches no cluster has the same labels as one that does.
        cluster = (None if host in LOCALHOST else host) or str(args["context"] or "").strip() or "default"
        labels = {"playbook": args["playbook"], "origin": str(args["origin"] or "").strip() or "default"}
        began = (variables.get("_migrate_prepared") or {}).get("began", ended)
        try:
            found = _metrics.samples(result, bool(variables.get("_migrate_has_ended")), began, ended)
            _metrics.publish(str(args["to"]).strip(), labels | {"cluster": cluster}, found)
        except KnopsError as error:
            return {"failed": True, "msg": str(error)}
        return {"changed": False}
