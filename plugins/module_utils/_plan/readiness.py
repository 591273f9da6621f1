# SPDX-License-Identifier: GPL-3.0-or-later
"""What a restore still waits for. Each function returns that, or "" when it is there, or raises Knative's verdict."""

from __future__ import annotations

from collections.abc import Callable

from .._bundle.assemble import private_addresses
from .._errors import KnopsError
from .._model import names
from .._model.objects import Object, condition, dig, is_current, is_ready, label
from .._model.traffic import resolve, same_split
from .plan import Plan
from .site import Site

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


def verdict(revision: Object | None) -> str:
    """Knative's reason, if it has given up on this Revision."""
    conditions = dig(revision, "status", "conditions") or []
    if not any(c.get("status") == "False" and c.get("reason") in _FINAL for c in conditions) or is_ready(revision):
        return ""
    return said(condition(revision))


def _revision(site: Site, name: str) -> str:
    obj = site.find(name)
    if is_ready(obj):
        return ""
    if reason := verdict(obj):
        raise KnopsError(
            f"Revision {name}, which traffic needs, does not get Ready ({reason}). "
            "Mend the cause, delete that Revision, and run again."
        )
    return f"Revision {name} to get Ready ({said(condition(obj))})"


def revisions(plan: Plan, site: Site) -> str:
    """Every Revision that traffic needs."""
    needed = plan.named_targets
    if plan.follows_latest:
        needed.append(next((name for name in plan.tail if is_ready(site.find(name))), plan.tail[0]))
    return next(filter(None, [_revision(site, name) for name in needed]), "")


def latest(plan: Plan, site: Site) -> str:
    """The Configuration naming the right latest ready Revision, where traffic follows it."""
    if not plan.follows_latest:
        return ""
    if site.configuration and is_current(site.configuration) and site.latest_ready in plan.tail:
        return ""
    return f"the Configuration to name {plan.tail[0]} as its latest ready Revision"


def route(plan: Plan, site: Site) -> str:
    if not plan.is_service:
        return ""
    ready = condition(site.route)
    borrows = any(name not in plan.numbering.labels for name in plan.named_targets)
    final = ("NotOwned", "ErrorConfig", "RevisionNotOwned") if borrows else ("NotOwned", "ErrorConfig")
    if site.route and is_current(site.route) and ready.get("reason") in final:
        raise KnopsError(f"Knative refuses its Route ({said(ready)}). Mend that, and run again.")
    wanted = plan.traffic(site)
    if not is_ready(site.route) or not same_split(site.served, wanted):
        return f"the Route to serve the split ({said(ready) if site.route else 'not made yet'})"
    if label(site.route, names.VISIBILITY) != label(site.service, names.VISIBILITY):
        return "the Route to take the Service's visibility"
    if label(site.service, names.VISIBILITY) and "" not in private_addresses(site.route or {}):
        return "the Route to be cluster-local"
    service = site.service or {}
    reported = resolve(dig(service, "status", "traffic") or [], ""), dig(service, "status", "url")
    # Where the Route has added two targets up, Knative never calls the Service's traffic migrated.
    routed = condition(service, "RoutesReady").get("status") == "True" or len(site.served) < len(wanted)
    if not (is_current(service) and routed and reported == (site.served, dig(site.route, "status", "url"))):
        return "the Service to report its Route"
    return ""


def lone_route(obj: Object | None, configuration: Callable[[str], Object | None]) -> str:
    """A Route that no Service owns. Its status says Ready also while it has yet to follow a Configuration."""
    if not is_ready(obj):
        return f"it to get Ready ({said(condition(obj))})"
    served = {target.get("revisionName") for target in dig(obj, "status", "traffic") or []}
    for target in dig(obj, "spec", "traffic") or []:
        name = dig(configuration(target.get("configurationName", "")), "status", "latestReadyRevisionName")
        if name and name not in served:
            return f"it to serve {name}"
    return ""


def newest(plan: Plan, site: Site) -> str:
    """The template's Revision, which traffic may not need, unless it was broken at the source or is here."""
    workload, name = plan.workload, plan.tail[0]
    if workload.latest_ready is None or verdict(site.find(name)):
        return ""
    if site.latest_ready not in plan.tail:
        return f"Revision {name} to get Ready ({said(condition(site.find(name)))})"
    head = site.head(workload.kind)
    if plan.is_service and dig(head, "status", "latestReadyRevisionName") != site.latest_ready:
        return "the Service to report its latest Revision"
    reports = "ConfigurationsReady" if plan.is_service else "Ready"
    if len(plan.tail) == 1 and is_ready(site.find(name)) and condition(head, reports).get("status") != "True":
        return "its status to read Ready"
    return ""


def remarks(plan: Plan, site: Site) -> list[str]:
    """Where the target has turned out otherwise than the source, although the restore is right."""
    workload, found = plan.workload, []
    if workload.latest_ready and site.latest_ready in plan.tail[1:] and not workload.sink_bound:
        found.append(
            f"{site.latest_ready} was not Ready at the source. It is here, so it is the latest, not {plan.tail[0]}."
        )
    for name in plan.tail:
        if name not in plan.named_targets and (reason := verdict(site.find(name))):
            found.append(f"{name} is not Ready ({reason}), and gets no traffic.")
    if site.is_rolling_out:
        found.append("Knative is still rolling the traffic out, as rollout-duration asks.")
    return found
