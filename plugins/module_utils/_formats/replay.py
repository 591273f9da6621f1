# SPDX-License-Identifier: GPL-3.0-or-later
"""A List that holds a Service once for each of its Revisions: what `kn service export --mode=replay` writes."""

from __future__ import annotations

from collections import defaultdict

from .._bundle import clean, names, uses
from .._bundle.model import SERVING, Bundle, Key, Object, Revision, Workload, copied, dig, key_of
from . import lossy
from .found import Found, number_in_order

KIND = "List"
STEP = names.OURS + "step"


def read(items: list[Found]) -> list[Found]:
    """The checked items of one List, with the earlier steps of each replayed Service turned back into Revisions."""
    groups: dict[Key, list[Found]] = defaultdict(list)
    for item in items:
        groups[key_of(item.obj)].append(item)
    result = []
    for key, steps in groups.items():
        if not _is_replay(key, [step.obj for step in steps]):
            result += steps
            continue
        revisions = [Found(_as_revision(step.obj), step.place) for step in steps if _template_name(step.obj)]
        number_in_order([found.obj for found in revisions], key.name)
        result += [*revisions, steps[-1]]
    return result


def _template_name(obj: Object) -> str | None:
    name: str | None = dig(obj, "spec", "template", "metadata", "name")
    return name


def _is_replay(key: Key, steps: list[Object]) -> bool:
    """Two dumps of one Service are no replay: they have a UID, or the same template."""
    made = [_template_name(step) for step in steps]
    return (
        key.group == uses.SERVING_GROUP
        and key.kind in ("Service", "Configuration")
        and len(set(made)) == len(made) > 1
        and all(made[:-1])
        and not any(step["metadata"].get("uid") or step.get("status") for step in steps)
    )


def _as_revision(step: Object) -> Object:
    revision: Object = {"apiVersion": SERVING, "kind": "Revision", **copied(step["spec"]["template"])}
    revision["metadata"]["namespace"] = key_of(step).namespace
    revision["metadata"].setdefault("labels", {})[names.CONFIGURATION] = step["metadata"]["name"]
    revision["metadata"]["labels"].pop(names.GENERATION, None)
    return revision


def write(bundle: Bundle, warnings: list[str]) -> Object:
    steps: dict[int, list[Object]] = defaultdict(list)
    last = []
    for obj in bundle.objects:
        if "sealedData" in obj:
            warnings.append(f"Left out {key_of(obj)}: kubectl cannot apply a sealed Secret; create it first.")
        elif key_of(obj).group == "":
            steps[1].append(_in_step(clean.unversioned(obj), 1))
        else:
            last.append(obj)
    for workload in bundle.workloads:
        lossy.check(workload, "replay", warnings)
        for number, revision in enumerate((r for r in workload.revisions if r.name != workload.latest_created), 1):
            steps[number].append(_in_step(_step(workload, revision), number))
    # Step by step across all Services, which gives Knative the most time between two steps of one.
    items = [item for number in sorted(steps) for item in steps[number]]
    # "kind" is last, so that kubectl refuses a file that was cut short.
    return {"apiVersion": "v1", "items": [*items, *map(lossy.final, bundle.workloads), *last], "kind": KIND}


def _step(workload: Workload, revision: Revision) -> Object:
    spec = {**workload.manifest["spec"], "template": lossy.template(revision)}
    if workload.kind == "Service":
        # The final split by name: the Route serves nothing until all of it is there, and so never another split.
        spec["traffic"] = lossy.pinned_traffic(workload)
        if all(target["revisionName"] != revision.name for target in spec["traffic"]):
            # A Revision that no Route ever named stays "pending", keeps its pods and is never collected.
            spec["traffic"].append({"revisionName": revision.name, "latestRevision": False, "percent": 0})
    return {**workload.manifest, "spec": spec}


def _in_step(obj: Object, number: int) -> Object:
    return {**obj, "metadata": {**obj["metadata"], "labels": {**obj["metadata"].get("labels", {}), STEP: str(number)}}}


def advice(document: Object) -> str:
    steps = max((int(dig(item, "metadata", "labels", STEP) or 0) for item in document["items"]), default=0)
    return f"""\
Each Service is here once for each of its Revisions. Knative skips a step that the next one follows too soon,
and a Service whose traffic names a skipped Revision never gets Ready. So create the namespaces, then run:

  for step in $(seq 1 {steps}); do
    kubectl apply -f FILE -l {STEP}=$step
  done
  kubectl apply -f FILE -l '!{STEP}'
"""
