# SPDX-License-Identifier: GPL-3.0-or-later
"""What kn_verify does. It writes nothing; a dry run only tells the cluster's defaults from a difference."""

from __future__ import annotations

from collections import defaultdict

from .._cluster.client import Cluster
from .._cluster.errors import ApiError
from .._cluster.parallel import each
from .._errors import KnopsError
from .._model.bundle import Workload
from .._model.objects import Key, Object, condition, dig, is_ready, key_of, uid
from .._module.results import entry
from .._module.run import Call
from .._plan import matching, objects, readiness
from .._plan.compare import Defaults, template_changes
from .._plan.invariant import Fault
from .._plan.settings import Settings
from .._preflight import dryrun, surroundings
from .._preflight.target import Target
from .._progress import Progress
from .._report.view import title
from .._source.wanted import load
from .._verify.differences import differences

_IN_MESSAGE = 10


def verify(call: Call, progress: Progress) -> Object:
    settings = Settings.from_params(call.params)
    with Cluster(call.params, "target") as cluster:
        wanted = load(call.params, cluster.namespace, progress)
        workloads, target, unchecked = wanted.bundle.workloads, Target(cluster), list[str]()
        with progress.phase("comparing the target with the backup"):
            target.read(workloads)
            target.read_objects(wanted.bundle.objects)
            target.settle(workloads, patience=5)
            found = compare(target, workloads, wanted.bundle.objects, settings, defaultdict(Defaults), unchecked)
    listed = [difference for of_one in found.values() for difference in of_one]
    services = [_entry(workload, target, found[workload.key]) for workload in workloads]
    warnings = [
        *wanted.bundle.warnings,
        *(f"{workload.title}: not compared: {why}" for workload, why in wanted.skipped),
    ]
    if any(uid(target.site(workload).head(workload.kind)) in wanted.source_uids for workload in workloads):
        warnings.append("The source and the target are the same cluster, so Services were compared with themselves.")
    matching_count = sum(service["outcome"] == "matches" for service in services)
    result: Object = {
        "changed": False,
        "matches": not listed,
        "differences": listed,
        "summary": {"matching": matching_count, "differing": len(services) - matching_count},
        "services": services,
        "unchecked": unchecked,
        "warnings": warnings,
    }
    return result | ({"failed": True, "msg": summed_up(listed)} if listed and call.params["strict"] else {})


def compare(
    target: Target,
    workloads: list[Workload],
    wanted: list[Object],
    settings: Settings,
    defaults: dict[Key, Defaults],
    unchecked: list[str],
) -> dict[Key, list[Object]]:
    found = {
        workload.key: differences(workload, target.site(workload), settings, defaults[workload.key])
        for workload in workloads
    }
    doubtful = [workload for workload in workloads if found[workload.key][1]]
    each(lambda workload: _learn(target, workload, settings, defaults[workload.key]), doubtful)
    found |= {w.key: differences(w, target.site(w), settings, defaults[w.key]) for w in doubtful}
    faults = {key: listed for key, (_workload, listed) in found.items()}
    renames: dict[str, dict[str, str]] = defaultdict(dict)
    for workload in workloads:
        pairs = zip(workload.revisions, found[workload.key][0].revisions, strict=True)
        renames[workload.namespace] |= {old.name: new.name for old, new in pairs if old.name != new.name}
    for obj in wanted:
        key = key_of(obj)
        if (target.kinds.get(key), key.namespace) in target.unreadable:
            unchecked.append(f"{key}: we may not list them")
        elif key not in target.objects:
            faults[key] = [Fault(key.kind, key.name, "exists", True, False)]
        else:
            changes = objects.differences(surroundings.following(obj, renames), target.objects[key])
            faults[key] = [Fault(key.kind, key.name, change.field, change.new, change.old) for change in changes]
            if key.kind == "Route" and settings.wait and not is_ready(target.objects[key]):
                state = readiness.said(condition(target.objects[key]))
                faults[key].append(Fault(key.kind, key.name, "status.conditions[Ready]", "True", state))
    return {
        key: [{"namespace": key.namespace, **fault._asdict()} for fault in listed] for key, listed in faults.items()
    }


def _learn(target: Target, workload: Workload, settings: Settings, defaults: Defaults) -> None:
    site = target.site(workload)
    if (head := site.head(workload.kind)) is None or site.is_held:
        return
    try:
        if template_changes(workload, head, defaults):
            defaults.template = dryrun.head(target.cluster, workload, site)
        differing = set(matching.match(workload, site, settings, defaults).differing)
        differing |= {revision.name for revision in workload.revisions if revision.name_guessed}
        dryrun.defaults(target.cluster, workload, site, settings, defaults, differing)
    except KnopsError as error:
        if isinstance(error, ApiError) and not error.lacks_right:
            raise
        defaults.lenient = True


def _entry(workload: Workload, target: Target, found: list[Object]) -> Object:
    site = target.site(workload)
    result = entry(workload, "differs" if found else "matches", _sentence(found[0]) if found else "")
    return result | {"url": dig(site.head(workload.kind), "status", "url") or "", "traffic": site.served}


def _sentence(difference: Object) -> str:
    what = title(difference | {"kind": "Service"}) if difference["kind"] == "Service" else title(difference)
    if difference["field"] == "exists":
        return f"{what} is missing."
    found, expected = (str("nothing" if difference[k] is None else difference[k])[:300] for k in ("found", "expected"))
    return f"{what}: {difference['field']} is {found.rstrip('.')}; expected {expected}."


def summed_up(found: list[Object]) -> str:
    lines = ["The target differs from the backup:", *map(_sentence, found[:_IN_MESSAGE])]
    return "\n".join(lines + ([f"And {len(found) - _IN_MESSAGE} more."] if len(found) > _IN_MESSAGE else []))
