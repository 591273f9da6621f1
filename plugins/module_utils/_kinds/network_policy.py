# SPDX-License-Identifier: GPL-3.0-or-later
"""NetworkPolicies."""

from __future__ import annotations

from . import api
from .handler import Handler


class NetworkPolicy(Handler):
    kind = api.NETWORK_POLICY
    guards_pods = True
