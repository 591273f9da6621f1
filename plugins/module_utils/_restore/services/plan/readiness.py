# SPDX-License-Identifier: GPL-3.0-or-later
"""The conditions that a restore waits for. Each function names what is missing, or raises Knative's verdict."""

from __future__ import annotations

from collections.abc import Callable

from ...._core import names
from ...._core.errors import KnopsError
from ...._core.objects import Object, condition, dig, is_current, is_ready, label
from ...._core.parts import ServiceParts, private_addresses
from ...._core.traffic import resolve, same_split
from .service_plan import ServicePlan

# Knative reports a container's own reason, the last five, only once the progress deadline has passed.
_FINAL = {
    "ProgressDeadlineExceeded",
    "ContainerMissing",
    "ImagePullBackOff",
    "ErrImagePull",
    "InvalidImageName",
    "CreateContainerConfigError",
    "CreateContainerError",
}


def said(condition: Object) -> str:
    return ": ".join(filter(None, (condition.get("reason"), condition.get("message")))).rstrip(".") or "no status yet"


def verdict(revision: Object | None) -> str | None:
    """Knative's reason, if it has given up on this Revision."""
    conditions = dig(revision, "status", "conditions") or []
    if not any(c.get("status") == "False" and c.get("reason") in _FINAL for c in conditions) or is_ready(revision):
        return None
    return said(condition(revision))


def _revision(parts: ServiceParts, name: str) -> str | None:
    obj = parts.find(name)
    if is_ready(obj):
        return None
    if reason := verdict(obj):
        raise KnopsError(
            f"Revision {name}, which traffic needs, does not get Ready ({reason})",
            "Mend the cause, delete that Revision, and run again",
        )
    return f"Revision {name} to get Ready ({said(condition(obj))})"


def needed(plan: ServicePlan, parts: ServiceParts) -> list[str]:
    """The Revisions that traffic needs."""
    return [*plan.named_targets, *([_serving_latest(plan, parts)] if plan.follows_latest else [])]


def revisions(plan: ServicePlan, parts: ServiceParts) -> str | None:
    return next(filter(None, [_revision(parts, name) for name in needed(plan, parts)]), None)


def _serving_latest(plan: ServicePlan, parts: ServiceParts) -> str:
    return next((name for name in plan.latest_candidates if is_ready(parts.find(name))), plan.latest_ready)


def latest(plan: ServicePlan, parts: ServiceParts) -> str | None:
    """The Configuration naming the right latest ready Revision, where traffic follows it."""
    if not plan.follows_latest:
        return None
    if parts.configuration and is_current(parts.configuration) and parts.latest_ready in plan.latest_candidates:
        return None
    return f"the Configuration to name {plan.latest_ready} as its latest ready Revision"


def route(plan: ServicePlan, parts: ServiceParts) -> str | None:
    if not plan.is_service:
        return None
    ready = condition(parts.route)
    borrows = any(name not in plan.numbering.labels for name in plan.named_targets)
    # NotOwned passes by itself, once Kubernetes has collected what a deleted Route of this name has left.
    final = ("ErrorConfig", "RevisionNotOwned") if borrows else ("ErrorConfig",)
    if parts.route and is_current(parts.route) and ready.get("reason") in final:
        raise KnopsError(f"Knative refuses its Route ({said(ready)})", "Mend that, and run again")
    wanted = plan.traffic(parts)
    if not is_ready(parts.route) or not same_split(parts.served, wanted):
        return f"the Route to serve the split ({said(ready) if parts.route else 'not made yet'})"
    if label(parts.route, names.VISIBILITY) != label(parts.service, names.VISIBILITY):
        return "the Route to take the Service's visibility"
    if label(parts.service, names.VISIBILITY) and "" not in private_addresses(parts.route or {}):
        return "the Route to be cluster-local"
    service = parts.service or {}
    reported = resolve(dig(service, "status", "traffic") or [], ""), dig(service, "status", "url")
    # Where the Route has added two targets up, Knative never calls the Service's traffic migrated.
    routed = condition(service, "RoutesReady").get("status") == "True" or len(parts.served) < len(wanted)
    if not (is_current(service) and routed and reported == (parts.served, dig(parts.route, "status", "url"))):
        return "the Service to report its Route"
    return None


def lone_route(obj: Object | None, configuration: Callable[[str], Object | None]) -> str | None:
    """A Route that no Service owns. Its status says Ready also while it has yet to follow a Configuration."""
    if not is_ready(obj):
        return f"it to get Ready ({said(condition(obj))})"
    served = {target.get("revisionName") for target in dig(obj, "status", "traffic") or []}
    for target in dig(obj, "spec", "traffic") or []:
        name = dig(configuration(target.get("configurationName", "")), "status", "latestReadyRevisionName")
        if name and name not in served:
            return f"it to serve {name}"
    return None


def newest(plan: ServicePlan, parts: ServiceParts) -> str | None:
    """The template's Revision, which traffic may not need, unless it was broken at the source or is here."""
    workload, name = plan.workload, plan.latest_ready
    if workload.latest_ready is None or verdict(parts.find(name)):
        return None
    if parts.latest_ready not in plan.latest_candidates:
        return f"Revision {name} to get Ready ({said(condition(parts.find(name)))})"
    existing = parts.of_kind(workload.kind)
    if plan.is_service and dig(existing, "status", "latestReadyRevisionName") != parts.latest_ready:
        return "the Service to report its latest Revision"
    reports = "ConfigurationsReady" if plan.is_service else "Ready"
    if (
        len(plan.latest_candidates) == 1
        and is_ready(parts.find(name))
        and condition(existing, reports).get("status") != "True"
    ):
        return "its status to read Ready"
    return None


def remarks(plan: ServicePlan, parts: ServiceParts) -> list[str]:
    """Where the target has turned out otherwise than the source, although the restore is right."""
    workload, found = plan.workload, []
    if workload.latest_ready and parts.latest_ready in plan.latest_candidates[1:] and not workload.sink_bound:
        found.append(
            f"{parts.latest_ready} was not Ready at the source. "
            f"It is here, so it is the latest, not {plan.latest_ready}."
        )
    for name in plan.latest_candidates:
        if name not in plan.named_targets and (reason := verdict(parts.find(name))):
            found.append(f"{name} is not Ready ({reason}), and gets no traffic.")
    if parts.is_rolling_out:
        found.append("Knative is still rolling the traffic out, as rollout-duration asks.")
    return found
