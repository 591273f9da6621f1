# SPDX-License-Identifier: GPL-3.0-or-later
"""Starts a module of this collection quickly, shows its progress, and lets it finish when the playbook is stopped.

For each task, Ansible parses and packs every file that the module imports. On the controller it sends _in_place
instead, which imports the same module from the installed collection and calls its main(). On another host, and with
become or async, the module is packed as usual. meta/runtime.yml gives this action to the modules with a cluster.

Filters and actions are compiled in every run, so they import only _core, _report and _module/options.py.
"""

from __future__ import annotations

import gc
import json
import os
import textwrap
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import ansible
from ansible.plugins.action.normal import ActionModule as NormalAction
from ansible.utils.display import Display

from ..module_utils._core.objects import Object
from ._progress import following
from ._settings import as_paths
from ._signals import relaying

_PACKAGES = {"ansible": ansible.__path__[0], "ansible_collections": str(Path(__file__).absolute().parents[4])}
# Ansible rewrites these words in a JSONARGS module, even where they stand in the arguments.
_REWRITTEN = "syslog.LOG_USER"


class ClusterAction(NormalAction):  # type: ignore[misc]
    _tries_in_place = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        given, run_task = self._task.args, super().run

        def execute(arguments: Object) -> Any:
            self._task.args = arguments
            try:
                return run_task(tmp, task_vars)
            finally:
                self._task.args = given

        return self.run_module(execute, given, task_vars or {})

    def run_module(
        self, execute: Callable[[Object], Object], arguments: Object, variables: Object, shows_progress: bool = True
    ) -> Object:
        stopped = threading.Event()
        with ExitStack() as stack:
            if self._runs_beside_us():
                _anchor_kubeconfigs()
                stack.enter_context(relaying(stopped))
                if shows_progress and not self._task.no_log and not arguments.get("progress_file"):
                    path = stack.enter_context(following(_printer(variables), stopped))
                    arguments = {**arguments, "progress_file": path}
            result = execute(arguments)
            if result.get("cannot_start_in_place"):
                self._tries_in_place = False
                result = execute(arguments)
        # The echo of the arguments may hold a kubeconfig, or a bundle with Secrets.
        result.pop("invocation", None)
        return result

    def _configure_module(self, *arguments: Any, **options: Any) -> Any:
        """Private to Ansible. If it is no longer called, or called otherwise, the module is packed as usual."""
        fits = {"module_name", "module_args"} <= options.keys() and _REWRITTEN not in str(options["module_args"])
        if fits and self._tries_in_place and self._runs_beside_us():
            # Packing the module with all that it imports would take longer than most of its runs.
            name = f"ansible_collections.knops.knative.plugins.modules.{options['module_name'].rpartition('.')[2]}"
            os.environ["KNOPS_KNATIVE_MODULE"] = json.dumps({"name": name, "packages": _PACKAGES})
            options["module_name"] = "knops.knative._in_place"
        # Ansible parses every file that it packs. The collector would add half again to that time.
        gc.disable()
        try:
            return super()._configure_module(*arguments, **options)
        finally:
            gc.enable()

    def _runs_beside_us(self) -> bool:
        """Otherwise the module shares neither our files nor our signals."""
        return self._connection.transport == "local" and not self._connection.become and not self._task.async_val


def _printer(variables: dict[str, Any]) -> Callable[[str], None]:
    """Hosts that run side by side share the terminal, so each line then starts with its host."""
    has_company = len(variables.get("ansible_play_hosts_all", [])) > 1
    prefix = f"[{variables['inventory_hostname']}] " if has_company else ""
    return lambda text: Display().display(textwrap.indent(text, prefix))


def _anchor_kubeconfigs() -> None:
    """The module starts in the playbook's folder, where a relative path from the user's shell means another file."""
    for name in ("KUBECONFIG", "K8S_AUTH_KUBECONFIG"):
        if os.environ.get(name):
            os.environ[name] = as_paths(os.environ[name])
