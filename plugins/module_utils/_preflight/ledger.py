# SPDX-License-Identifier: GPL-3.0-or-later
"""One outcome for each Service and object, and the result that they make."""

from __future__ import annotations

import threading
from collections.abc import Iterable

from .._model.bundle import Workload
from .._model.objects import Key, Object, dig
from .._model.traffic import split
from .._module.results import entry
from .._plan import describe, readiness
from .._plan.plan import Order, Plan
from .._plan.site import Site
from .._progress import Progress
from .._report.view import title

OUTCOMES = ("created", "updated", "unchanged", "skipped", "failed")
_IN_MESSAGE = 20


class Ledger:
    def __init__(self, total: int, progress: Progress, check_mode: bool) -> None:
        self.services: dict[Key, Object] = {}
        self.objects: dict[Key, Object] = {}
        self.warnings: list[str] = []
        self.unchecked: list[str] = []
        # What stops the whole run before any write.
        self.fatal: list[str] = []
        self.changed = False
        self.failures = 0
        self._total, self._progress, self._check_mode = total, progress, check_mode
        self._lock = threading.Lock()

    def close(self, workload: Workload, outcome: str, message: str, **more: object) -> None:
        result = entry(workload, outcome, message) | {"changes": [], "traffic_before": []} | more
        with self._lock:
            self.services[workload.key] = result
            self.failures += outcome == "failed"
            word = f"would be {outcome}" if self._check_mode and outcome in OUTCOMES[:2] else outcome
            self._progress.say(f"{len(self.services)}/{self._total} {workload.title} {word}")
        self._progress.awaits(workload.title, "")

    def fail(self, workload: Workload, why: object) -> None:
        self.close(workload, "failed", f"{workload.title}: {why}", traffic=[])

    def skip(self, workload: Workload, why: object, warn: bool = True) -> None:
        message = f"{workload.title}: {why}"
        self.close(workload, "skipped", message, traffic=[], warnings=[f"skipped: {why}"] if warn else [])

    def finish(self, first: Plan, last: Plan, site: Site, error: str = "", events: Iterable[str] = ()) -> None:
        """first is the plan as previewed, last the one that ended the work, site the state now."""
        workload, head = last.workload, site.head(last.workload.kind)
        outcome = "unchanged" if first.order is Order.NONE else "updated" if _was_there(first) else "created"
        traffic = site.served if error else last.traffic(site)
        warnings = [*describe.cautions(first), *dict.fromkeys(() if error else events), *readiness.remarks(last, site)]
        if last.is_service:
            message = f"{'would serve' if self._check_mode and outcome != 'unchanged' else 'serves'} {split(traffic)}"
        else:
            message = f"latest ready Revision {last.tail[0]}"
        if len(last.tail) > 1 and site.latest_ready not in last.tail[1:]:
            message += f"; the newest Revision, {last.tail[-1]}, is not Ready, as at the source"
        self.close(
            workload,
            "failed" if error else outcome,
            f"{workload.title}: {error}" if error else message,
            url=dig(head, "status", "url") or "",
            renamed=last.renamed,
            traffic=traffic,
            traffic_before=first.site.served,
            changes=describe.changes(first),
            warnings=warnings,
        )

    def close_object(self, key: Key, outcome: str, message: str = "", changes: list[str] | None = None) -> None:
        identity = {"kind": key.kind, "namespace": key.namespace, "name": key.name}
        self.objects[key] = identity | {"outcome": outcome, "message": message, "changes": changes or []}

    def outcome(self, key: Key) -> str:
        return str(dig(self.services.get(key) or self.objects.get(key), "outcome") or "")

    def result(self, diff: bool) -> Object:
        services = [self.services[key] for key in sorted(self.services, key=lambda key: key[2:])]
        objects = [self.objects[key] for key in sorted(self.objects)]
        result: Object = {
            "changed": self.changed,
            "summary": {outcome: sum(s["outcome"] == outcome for s in services) for outcome in OUTCOMES},
            "services": services,
            "objects": objects,
            "unchecked": list(dict.fromkeys(self.unchecked)),
            "warnings": [*self.warnings, *(f"{title(s)}: {text}" for s in services for text in s["warnings"])],
        }
        if diff and (text := _diff([*objects, *services], result["unchecked"])):
            result["diff"] = {"prepared": text}
        failures = [entry["message"] for entry in (*services, *objects) if entry["outcome"] == "failed"]
        if problems := list(dict.fromkeys([*self.fatal, *failures])):
            lines = problems[:_IN_MESSAGE]
            lines += [f"And {len(problems) - len(lines)} more: see services."] if len(problems) > len(lines) else []
            lines += [] if self.changed and not self._check_mode else ["Nothing was written."]
            result |= {"failed": True, "msg": "\n".join(lines)}
        return result


def _was_there(plan: Plan) -> bool:
    """A restore that an interrupted run began still counts as a creation."""
    site = plan.site
    return site.head(plan.workload.kind) is not None and not (site.is_held and plan.is_service and site.route is None)


def _diff(entries: list[Object], unchecked: list[str]) -> str:
    lines = []
    for item in entries:
        if item["outcome"] != "unchanged":
            lines.append(f"{title(item)}: {item['outcome']}")
            lines += [f"  {line}" for line in item["changes"] or filter(None, [item["message"]])]
    return "".join(f"{line}\n" for line in (*lines, *(f"not checked: {text}" for text in unchecked)))
