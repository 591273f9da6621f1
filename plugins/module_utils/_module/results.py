# SPDX-License-Identifier: GPL-3.0-or-later
"""The entry that every module's result has for a Service."""

from __future__ import annotations

from .._core.bundle import Workload
from .._core.objects import Object
from .._core.outcome import Outcome


def entry(workload: Workload, outcome: Outcome | str, message: str = "") -> Object:
    return {
        "namespace": workload.namespace,
        "name": workload.name,
        "kind": workload.kind,
        "outcome": Outcome(outcome).value,
        "message": message,
        "url": "",
        "source_url": workload.url,
        "revisions": [revision.name for revision in workload.revisions],
        "digests": {revision.name: revision.digests for revision in workload.revisions if revision.digests},
        "renamed": {},
        "traffic": workload.traffic,
        "warnings": [],
    }
