# SPDX-License-Identifier: GPL-3.0-or-later
"""Keep inline kubeconfigs, bundles, patches and checks out of the system log and of the echoed arguments.

no_log cannot do it: Ansible would blank every word of them, such as a namespace, in the results too.
"""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .._core.objects import Object

HIDDEN = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"


def hidden(params: Object) -> Object:
    def hide(name: str, value: Any) -> Any:
        if name in ("source", "target") and isinstance(value, dict):
            return hidden(value)
        is_path = isinstance(value, str) and len(value) < 300 and not set(value) & set("\n{")
        private = (
            name in ("bundle", "source", "target", "api_key", "identity", "patches", "checks")
            or (name in ("kubeconfig", "client_key") and not is_path)
            or (name in ("proxy", "host") and "@" in str(value))
        )
        return HIDDEN if private and value else value

    return {name: hide(name, value) for name, value in params.items()}


class PrivateModule(AnsibleModule):  # type: ignore[misc]
    params: Object

    def log(self, msg: str, log_args: Object | None = None) -> None:
        """Ansible gives log_args with the line that lists the module's arguments."""
        super().log(msg if log_args is None else f"Invoked with {hidden(self.params)}")

    def exit_json(self, **result: Any) -> None:
        super().exit_json(**{**result, "invocation": {"module_args": hidden(self.params)}})

    def fail_json(self, msg: str, **result: Any) -> None:
        super().fail_json(msg, **{**result, "invocation": {"module_args": hidden(self.params)}})
