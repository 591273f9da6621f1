# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs kn_info and shows its progress."""

from __future__ import annotations

from ..plugin_utils._action import ClusterAction


class ActionModule(ClusterAction):
    pass
