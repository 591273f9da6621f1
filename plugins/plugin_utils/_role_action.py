# SPDX-License-Identifier: GPL-3.0-or-later
"""What the actions of the role's own tasks share."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase


class UnquotedAction(ActionBase):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # After a failure, Ansible 2.19 quotes the task from its file, where the user has nothing to mend. The
        # attribute is private: if it changes, only that quote comes back.
        self._task._ds = None


class RoleAction(UnquotedAction):
    _requires_connection = False
