# SPDX-License-Identifier: GPL-3.0-or-later
"""Any kind of Knative Eventing."""

from __future__ import annotations

from .handler import Handler


class Eventing(Handler):
    include = "eventing"
    ready_condition = "Ready"


class FlowOrSink(Eventing):
    """Sequences, Parallels, sinks and the like. A role that was written for Brokers and sources may not cover them."""

    optional = True
