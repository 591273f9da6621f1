# SPDX-License-Identifier: GPL-3.0-or-later
"""Results in the shape that kn_import returns."""

import hashlib
from collections import Counter


def service(name, outcome="created", **fields):
    revisions = [f"{name}-00001", f"{name}-00002"]
    return {
        "namespace": "shop",
        "name": name,
        "kind": "Service",
        "outcome": outcome,
        "message": "",
        "url": f"https://{name}.shop.new.example.com",
        "source_url": f"https://{name}.shop.old.example.com",
        "revisions": revisions,
        "digests": {
            r: [f"registry.example.com/shop@sha256:{hashlib.sha256(r.encode()).hexdigest()}"] for r in revisions
        },
        "renamed": {},
        "traffic": [
            {"revision": revisions[0], "percent": 80, "tag": "stable"},
            {"revision": revisions[1], "percent": 20, "tag": None},
        ],
        "traffic_before": [{"revision": revisions[0], "percent": 100, "tag": None}] if outcome == "updated" else [],
        "warnings": [],
        "changes": [f"create Revision {revisions[1]}"],
        **fields,
    }


def result(*services, **fields):
    counts = Counter(entry["outcome"] for entry in services)
    summary = {word: counts[word] for word in ("created", "updated", "unchanged", "skipped", "failed")}
    return {"changed": True, "summary": summary, "services": list(services), "objects": [], **fields}


def fleet(size):
    """Only the last Service failed."""
    good = [service(f"app{number}", ("created", "updated", "unchanged")[number % 3]) for number in range(size - 1)]
    bad = service("zebra", "failed", message="Revision zebra-00002 is not Ready: ProgressDeadlineExceeded.")
    return result(*good, bad, failed=True, msg=bad["message"])


def other(kind, name, outcome, **fields):
    namespace = "" if kind == "Namespace" else "shop"
    return {"kind": kind, "namespace": namespace, "name": name, "outcome": outcome, "message": "", **fields}


OBJECTS = [
    other("Namespace", "shop", "created"),
    other("ConfigMap", "settings", "updated", changes=["data.CURRENCY: EUR -> CHF"]),
    other("ServiceAccount", "shop", "unchanged"),
    other("Secret", "login", "kept", message="It was changed at the target."),
    other("Trigger", "old", "pruned"),
]
