# SPDX-License-Identifier: GPL-3.0-or-later
"""The action of each module that talks to a cluster, as meta/runtime.yml says."""

from __future__ import annotations

from ..plugin_utils._action import ClusterAction


class ActionModule(ClusterAction):
    pass
