# SPDX-License-Identifier: GPL-3.0-or-later
"""The gauges of a run, for node_exporter's textfile collector or a Pushgateway."""

from __future__ import annotations

import fcntl
import http.client
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from ..module_utils._core.errors import KnopsError, require
from ._settings import as_path

GAUGES = {
    "knops_run_success": "Whether the last run succeeded.",
    "knops_run_duration_seconds": "How long the last run took.",
    "knops_last_success_timestamp_seconds": "When the last run that succeeded ended.",
    "knops_services": "The Services of the last run, by outcome.",
    "knops_drill_recovery_seconds": "From the start of the last good drill's restore until every Service had answered.",
    "knops_drill_backup_age_seconds": "At the last drill, the time since the backup was known to match its source.",
}
_OUTCOMES = ("created", "updated", "unchanged", "skipped", "failed", "kept", "pruned", "exported", "matches", "differs")
_SUMMED = {"services": "exported", "matching": "matches", "differing": "differs"}

# By a gauge's name and its labels. What a run does not measure is absent, and so keeps its value.
Samples = dict[tuple[str, tuple[tuple[str, str], ...]], float]


def samples(result: Mapping[str, Any], succeeded: bool, began: float, ended: float) -> Samples:
    drill = result.get("drill") or {}
    values = {
        "knops_run_success": float(succeeded),
        "knops_run_duration_seconds": round(ended - began, 1),
        "knops_last_success_timestamp_seconds": round(ended) if succeeded else None,
        "knops_drill_recovery_seconds": drill.get("recovery_seconds"),
        "knops_drill_backup_age_seconds": drill.get("backup_age_seconds"),
    }
    found: Samples = {(name, ()): value for name, value in values.items() if value is not None}
    summary = {} if "waves" in result else result.get("summary") or {}
    counts = {_SUMMED.get(word, word): number for word, number in summary.items()}
    return found | {("knops_services", (("outcome", word),)): counts.get(word, 0) for word in _OUTCOMES}


def check(place: str) -> None:
    require("prometheus_client", "prometheus_client")
    if "://" in place:
        if not place.startswith(("http://", "https://")):
            raise KnopsError("migrate_metrics is no URL of a Pushgateway", "start it with http:// or https://")
    elif not place.endswith(".prom") or not os.access(os.path.dirname(str(as_path(place))), os.W_OK | os.X_OK):
        raise KnopsError(
            f"Cannot write metrics to {place}",
            "Name a file that ends in .prom, in a folder that exists and is writable",
        )


def publish(place: str, labels: dict[str, str], found: Samples) -> None:
    check(place)
    try:
        _push(place, labels, found) if "://" in place else _write(str(as_path(place)), labels, found)
    except (OSError, ValueError, http.client.HTTPException) as error:
        # The text of other errors may quote the URL, which may hold a password.
        reason = getattr(error, "reason", None) or getattr(error, "strerror", None) or type(error).__name__
        raise KnopsError(f"The metrics were not published: {reason}", "Check migrate_metrics") from None


def _push(place: str, labels: dict[str, str], found: Samples) -> None:
    exposition, url = require("prometheus_client.exposition", "prometheus_client"), urlsplit(place)

    def with_login(**request: Any) -> Any:
        login = {"username": unquote(url.username), "password": unquote(url.password or "")} if url.username else {}
        return exposition.basic_auth_handler(**request, **login)

    address = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
    # This replaces only the gauges that it sends.
    exposition.pushadd_to_gateway(address, "knops", _Collector(found), grouping_key=labels, handler=with_login)


def _write(path: str, labels: dict[str, str], found: Samples) -> None:
    """Other playbooks and clusters may share the file."""
    parser = require("prometheus_client.parser", "prometheus_client")
    folder = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        kept: Samples = {}
        if os.path.exists(path):
            with open(path, encoding="utf-8") as file:
                families = list(parser.text_fd_to_metric_families(file))
            kept = {(s.name, tuple(sorted(s.labels.items()))): s.value for each in families for s in each.samples}
        if any(name not in GAUGES for name, _labels in kept):
            raise KnopsError(f"{path} holds other metrics, so it stays as it is", "Name a file of its own")
        new = {(name, tuple(sorted((*own, *labels.items())))): value for (name, own), value in found.items()}
        require("prometheus_client", "prometheus_client").write_to_textfile(path, _Collector(kept | new))
    finally:
        os.close(folder)


class _Collector:
    def __init__(self, found: Samples) -> None:
        self._found = found

    def collect(self) -> list[Any]:
        metric = require("prometheus_client", "prometheus_client").Metric
        families = {name: metric(name, text, "gauge") for name, text in GAUGES.items()}
        for (name, labels), value in sorted(self._found.items()):
            families[name].add_sample(name, dict(labels), value)
        return [family for family in families.values() if family.samples]
