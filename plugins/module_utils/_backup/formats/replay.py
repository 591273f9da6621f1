# SPDX-License-Identifier: GPL-3.0-or-later
"""A List that holds a Service once for each of its Revisions: what `kn service export --mode=replay` writes."""

from __future__ import annotations

from collections import defaultdict

from ..._core import names
from ..._core.bundle import Bundle, Workload
from ..._core.objects import SERVING, SERVING_GROUP, Key, Object, copied, dig, key_of
from ..._kinds.secret import unversioned
from . import lossy
from .format import Format, Found, Writer, number_in_order

KIND = "List"
STEP = names.OURS + "step"
ADVICE = """\
Each Service is here once for each of its Revisions. Knative skips a step that the next one follows too soon,
and a Service whose traffic names a skipped Revision never gets Ready. So create the namespaces, then run:

{}

This cannot keep generations or the template as it was written: it is named, and its image is a digest. Every
Revision starts a pod. A later deploy fails where its generated name is that of a Revision in this file: deploy again
until it is past them. kn_import reads this file too, and needs no steps."""


def read(items: list[Found]) -> list[Found]:
    """The checked items of a List or a file, with each replayed Service's earlier steps turned into Revisions."""
    groups: dict[Key, list[Found]] = defaultdict(list)
    for item in items:
        groups[key_of(item.obj)].append(item)
    result = []
    for key, steps in groups.items():
        if not _is_replay(key, [step.obj for step in _once_each(steps)]):
            result += steps
            continue
        named = [step for step in _once_each(steps) if _template_name(step.obj)]
        revisions = [Found(_as_revision(step.obj), step.place) for step in named]
        number_in_order([found.obj for found in revisions], key.name)
        result += [*revisions, steps[-1]]
    return result


def _template_name(obj: Object) -> str | None:
    name: str | None = dig(obj, "spec", "template", "metadata", "name")
    return name


def _once_each(steps: list[Found]) -> list[Found]:
    """Without our last numbered step, where the final Service repeats its template."""
    if len(steps) > 2 and dig(steps[-2].obj, "metadata", "labels", STEP):
        before, final = (dig(step.obj, "spec", "template") for step in steps[-2:])
        if before == final:
            return [*steps[:-2], steps[-1]]
    return steps


def _is_replay(key: Key, steps: list[Object]) -> bool:
    """Two dumps of one Service are no replay: they have a UID, or the same template."""
    made = [_template_name(step) for step in steps]
    return (
        key.group == SERVING_GROUP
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
    for obj in map(lossy.applicable, bundle.objects):
        if "sealedData" in obj:
            warnings.append(f"Left out {key_of(obj)}: kubectl cannot apply a sealed Secret; create it first.")
        elif key_of(obj).group == "":
            steps[0].append(_in_step(unversioned(obj), 0))
        else:
            last.append(obj)
    for workload in bundle.workloads:
        lossy.check(workload, "replay", warnings)
        for number, step in enumerate(_steps(workload), 1):
            steps[number].append(_in_step(step, number))
    # Step by step across all Services, which gives Knative the most time between two steps of one.
    items = [item for number in sorted(steps) for item in steps[number]]
    # "kind" is last, so that kubectl refuses a file that was cut short.
    return {"apiVersion": "v1", "items": [*items, *map(lossy.final, bundle.workloads), *last], "kind": KIND}


def _steps(workload: Workload) -> list[Object]:
    templates = [lossy.template(r) for r in workload.revisions if r.name != workload.latest_created]
    if templates and workload.has_latest_target and workload.latest_ready == workload.latest_created:
        # Otherwise the latest Revision's share would go to the step before, for as long as its pod starts.
        templates.append(lossy.final(workload)["spec"]["template"])
    return [_step(workload, template) for template in templates]


def _step(workload: Workload, template: Object) -> Object:
    spec, name = {**workload.manifest["spec"], "template": template}, template["metadata"]["name"]
    if workload.kind == "Service":
        # The final split by name: the Route serves nothing until all of it is there, and so never another split.
        spec["traffic"] = lossy.pinned_traffic(workload)
        if all(target["revisionName"] != name for target in spec["traffic"]):
            # A Revision that no Route ever named stays "pending", keeps its pods and is never collected.
            spec["traffic"].append({"revisionName": name, "latestRevision": False, "percent": 0})
    return {**lossy.applicable(workload.manifest), "spec": spec}


def _in_step(obj: Object, number: int) -> Object:
    return {**obj, "metadata": {**obj["metadata"], "labels": {**obj["metadata"].get("labels", {}), STEP: str(number)}}}


def advice(document: Object) -> str:
    steps = {int(step) for item in document["items"] if (step := dig(item, "metadata", "labels", STEP))}
    commands = [f"kubectl apply -f FILE -l {STEP}=0"] if 0 in steps else []
    if any(steps):
        commands += [
            f"for step in $(seq {max(steps)}); do",
            f"  kubectl apply -f FILE -l {STEP}=$step -o json |",
            "    kubectl wait -f - --for=condition=ConfigurationsReady --timeout=2m",
            "done",
        ]
    commands.append(f"kubectl apply -f FILE -l '!{STEP}'")
    return ADVICE.format("\n".join(f"  {command}" for command in commands))


FORMAT = Format("replay", Writer(KIND, write, advice, needs_advice=True))
