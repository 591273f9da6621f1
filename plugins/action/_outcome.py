# SPDX-License-Identifier: GPL-3.0-or-later
"""The role's closing task: print the table as plain text, and keep it as the job's artifacts."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ..module_utils._core.objects import Object
from ..module_utils._report.table import table, without_warned
from ..plugin_utils._approval import artifact
from ..plugin_utils._role_action import RoleAction
from ..plugin_utils._summing import Results, summing_table, total


class ActionModule(RoleAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        variables = task_vars or {}
        host, check_mode = variables["inventory_hostname"], bool(self._task.check_mode)
        has_company = len(variables["ansible_play_hosts_all"]) > 1
        result = _as_returned(variables["migrate_result"])
        artifacts: Object = {}
        if "summary" in result:
            lines = table(result, check_mode=check_mode)
            if has_company:
                # A warning does not say for which host it is, so each table gives all of its reasons.
                self._show([f"{host}:", *lines])
            else:
                self._show(table(without_warned(result, self._task.args["warnings"]), check_mode=check_mode))
            artifacts = {"migrate_summary": result["summary"], "migrate_table": lines}
        else:
            self._show([f"The run for {host} stopped before it had a table to show. The last task says why."])
        if check_mode and result.get("plan_id") and not result["failed"] and self._task.args["is_approved"]:
            artifacts[artifact(host)] = result["plan_id"]
        if has_company and self._task.args["sum_up"] and host == variables["ansible_play_batch"][-1]:
            results = _of_all_hosts(variables)
            lines = summing_table(results, check_mode)
            artifacts |= {"migrate_summary": total(results), "migrate_table": lines}
            if self._may_be_last_batch(variables, results):
                self._show(["", *lines])
        return {"changed": False, "ansible_stats": {"data": artifacts, "per_host": False, "aggregate": False}}

    def _show(self, lines: list[str]) -> None:
        if not self._task.no_log:
            Display().display("\n".join(lines))

    def _may_be_last_batch(self, variables: Object, results: Results) -> bool:
        """Ansible ends the play when a whole batch has failed, or more of it than max_fail_percentage."""
        failed = [(results[host] or {}).get("failed") for host in variables["ansible_play_batch"]]
        return None not in results.values() or all(failed) or (self._task.args["stops_early"] and any(failed))


def _as_returned(result: Object) -> Object:
    """The module's task lets a failure pass, which leaves only its message."""
    return {**result, "failed": "msg" in result}


def _of_all_hosts(variables: Object) -> Results:
    alive = list(variables["ansible_play_hosts"])
    waiting = alive[alive.index(variables["inventory_hostname"]) + 1 :]
    results: dict[str, Object | None] = {}
    for host in variables["ansible_play_hosts_all"]:
        result = _as_returned(variables["hostvars"][host].get("migrate_result") or {})
        results[host] = None if host in waiting else result | {"failed": result["failed"] or host not in alive}
    return results
