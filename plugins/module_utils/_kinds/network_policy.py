# SPDX-License-Identifier: GPL-3.0-or-later
"""NetworkPolicies."""

from __future__ import annotations

from .handler import Handler


class NetworkPolicy(Handler):
    resource = ("networking.k8s.io/v1", "networkpolicies")
    guards_pods = True
