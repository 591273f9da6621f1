# SPDX-License-Identifier: GPL-3.0-or-later
"""The role's first task: refuse variables that make no sense, and work out those that depend on the host."""

from __future__ import annotations

import os
import time
from typing import Any

from ansible.constants import LOCALHOST
from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._core.errors import KnopsError
from ..plugin_utils import _cutover, _metrics, _slips
from ..plugin_utils._approval import given_plan, previewed_plan
from ..plugin_utils._inventory import as_pattern, matching, own_path
from ..plugin_utils._refusals import Asked, refuse_nonsense
from ..plugin_utils._role_action import RoleAction
from ..plugin_utils._settings import FilterError, as_path, is_unset


class ActionModule(RoleAction):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        self._variables = task_vars or {}
        self._host: str = self._variables["inventory_hostname"]
        try:
            if self._task.args["misspelt"]:
                raise KnopsError(" ".join(self._task.args["misspelt"]))
            self._refuse_slips()
            if metrics := self._text("metrics"):
                _metrics.check(metrics)
            is_cluster = self._is_cluster()
            refuse_nonsense(self._asked(is_cluster))
            entry = self._task.args["entry"]
            more = _cutover.prepared(entry, self._task.args["cutover"]) if entry in _cutover.ENTRIES else {}
            more["began"] = time.time()
            return {"changed": False, "report": self._report(is_cluster), "expect_plan": self._expected_plan(), **more}
        except KnopsError as error:
            return {"failed": True, "msg": f"{error} Nothing was done."}
        except FilterError as error:
            return {"failed": True, "msg": f"In migrate_expect_plan: {error.message} Nothing was done."}

    def _text(self, name: str) -> str | None:
        value = self._task.args[name]
        return None if is_unset(value) else str(value).strip()

    def _refuse_slips(self) -> None:
        args, values = self._task.args, self._task.args["deletion"]
        if args["entry"] not in ("main", "restore", "cutover") or not _slips.deletes(values):
            return
        arguments, extra_names = _slips.extra_variables(self._loader, self._variables)
        # In the collection's own playbooks, an extra variable can only be meant for the role.
        only_ours = extra_names if args["in_our_playbook"] else []
        slips = [
            *_slips.cut_values(arguments),
            *_slips.empty_lists(values),
            *_slips.unread_variables(map(str, self._variables), args["known"], only_ours),
            *_slips.misplaced(os.environ, only_ours, values),
        ]
        if slips:
            raise KnopsError(" ".join(["This run deletes, and its selection is not understood.", *slips]))

    def _is_cluster(self) -> bool:
        pattern = as_pattern(self._task.args["hosts"])
        if pattern is None:
            return False
        if self._host not in LOCALHOST:
            return True
        if self._host not in matching(pattern, self._variables["groups"], self._loader):
            raise KnopsError(
                "migrate_hosts came too late to choose the play's hosts",
                "give it as an extra variable, as in -e migrate_hosts=regions, and not in the inventory",
            )
        return False

    def _asked(self, is_cluster: bool) -> Asked:
        args = self._task.args
        return Asked(
            entry=args["entry"],
            host=self._host,
            is_cluster=is_cluster,
            names_source=args["names_source"],
            names_target=args["names_target"],
            file=self._text("file"),
            is_file_shared=is_cluster and self._text("file") in self._at_other_hosts("migrate_file", args["file"]),
            git_repository=self._text("git_repository"),
            git_at=self._text("git_at"),
        )

    def _at_other_hosts(self, name: str, default: Any = None) -> list[str]:
        """The variable at each other host that could run this role. One that the play sets has the default."""
        pattern = as_pattern(self._task.args["hosts"])
        play = self._variables["ansible_play_hosts_all"]
        hosts = matching(pattern, self._variables["groups"], self._loader) if pattern else play
        values = (self._variables["hostvars"][host].get(name, default) for host in hosts if host != self._host)
        return [str(value).strip() for value in values if not is_unset(value)]

    def _report(self, is_cluster: bool) -> str:
        path = self._text("report")
        if path is None:
            return ""
        shares_disk = len(self._variables["ansible_play_hosts_all"]) > 1 and self._connection.transport == "local"
        if is_cluster or shares_disk:
            others = self._at_other_hosts("migrate_report")
            has_own = "migrate_report" in self._variables["hostvars"][self._host] and bool(others)
            path = own_path(path, self._host, is_shared=path in others, is_host_variable=has_own)
        return str(as_path(path))

    def _expected_plan(self) -> str:
        if self._task.args["entry"] not in ("main", "restore", "cutover"):
            return ""
        if plan := given_plan(self._task.args["expect_plan"], self._host):
            return plan
        if self._requires_preview() and not self._task.check_mode:
            return previewed_plan(self._variables, self._host)
        return ""

    def _requires_preview(self) -> bool:
        try:
            return bool(boolean(self._text("require_preview") or False))
        except TypeError:
            raise KnopsError("migrate_require_preview is neither yes nor no", "write one of them") from None
