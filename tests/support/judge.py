"""The five things that a restore must get right, judged by Knative's own objects alone."""

import copy
import secrets

from tests.cluster.api import until
from tests.support import tools
from tests.support.knative import KNATIVE, LATEST, condition, image_of, manifest, ready, split, to, urls

CODE, NAMES, TRAFFIC, OWNERS, FUTURE = POINTS = (
    "same code and shares",
    "same names",
    "no wrong traffic",
    "same ownership",
    "a future",
)


def assert_restored(source, target, namespace, name, *, into=None, deploys=1, delete=False, **expectations):
    """Check all five points for one Service, then deploy to it. See faults() for the expectations.

    `source` is a cluster, or a Snapshot that was taken of it. `into` is the target's namespace, if that differs.
    Set deploys=0 to leave the target as it is. With `delete`, the Service is deleted and must take all with it.
    """
    expected = source.snapshot(namespace, name) if hasattr(source, "snapshot") else source
    into = into or namespace
    target.settle(into, name)
    found = faults(expected, target.snapshot(into, name), **expectations)
    assert not found, f"{into}/{name}: {found}"
    tool = tools.that_deployed(expected.service) if deploys else None
    problem = (tool and tool_fault(tool, target, into, name)) or deploy_fault(target, into, name, deploys)
    assert not problem, f"{into}/{name}: {problem}"
    if delete:
        assert_deletion_cascades(target, into, name)


def faults(expected, found, *, revisions=None, others=(), recorder=None, old_split=None):
    """{point: [what is wrong]} between two Snapshots, for the points that fail.

    revisions: the names in the backup; by default those that are routed.
    others:    Revisions that the target may hold besides, such as those that it had before.
    recorder:  has watched the target since before the restore. Without it the traffic on the way is not judged.
    old_split: what the target served before a re-sync.
    """
    if not (found.service and found.configuration):
        return {point: ["the Service or its Configuration is missing"] for point in POINTS}
    problems = {
        CODE: _code(expected, found),
        NAMES: _names(expected, found, set(revisions or expected.routed), set(others)),
        TRAFFIC: _traffic(expected, found, recorder, old_split) if recorder else [],
        OWNERS: _owners(found),
        FUTURE: _generations(found),
    }
    return {point: listed for point, each in problems.items() if (listed := list(each))}


def code(revision):
    """The Revision's spec, with each image as it was resolved."""
    spec = copy.deepcopy(revision["spec"])
    for kind in ("container", "initContainer"):
        statuses = revision.get("status", {}).get(f"{kind}Statuses", [])
        for container, status in zip(spec.get(f"{kind}s", []), statuses, strict=False):
            container["image"] = status.get("imageDigest") or container["image"]
    return spec


def _private(url):
    return url.endswith(".svc.cluster.local")


def _service_spec(snapshot):
    spec = copy.deepcopy(snapshot.service["spec"])
    # The webhook fills this in on creation only, so a Service that was updated since may lack what its copy has.
    spec["template"]["spec"].setdefault("enableServiceLinks", False)
    # Older releases store an empty one.
    spec["template"].setdefault("metadata", {}).pop("creationTimestamp", None)
    return spec


def _code(expected, found):
    if found.split != expected.split:
        yield f"it serves {found.split} and not {expected.split}"
    elif ready(expected.route) and not ready(found.route):
        yield f"the Route is not Ready: {condition(found.route)}"
    for name in {name for name, _, _ in found.split} & expected.revisions.keys() & found.revisions.keys():
        if code(found.revisions[name]) != code(expected.revisions[name]):
            yield f"{name} runs {code(found.revisions[name])} and not {code(expected.revisions[name])}"
    if _service_spec(found) != _service_spec(expected):
        yield f"the Service's spec is {_service_spec(found)} and not {_service_spec(expected)}"
    for tag, url in urls(found.route or {}).items():
        if _private(url) != _private(urls(expected.route).get(tag, url)):
            yield f"{url} is not as visible as at the source"


def _names(expected, found, names, others):
    for name in sorted(names):
        if name not in found.revisions:
            yield f"{name} is missing"
        elif code(found.revisions[name]) != code(expected.revisions[name]):
            yield f"{name} is {code(found.revisions[name])} and not {code(expected.revisions[name])}"
    for name in sorted(found.revisions.keys() - names - others):
        yield f"{name} is not in the backup"
    for field in ("latestCreatedRevisionName", "latestReadyRevisionName"):
        values = [snapshot.configuration.get("status", {}).get(field) for snapshot in (found, expected)]
        if values[0] != values[1]:
            yield f"{field} is {values[0]} and not {values[1]}"


def _traffic(expected, found, recorder, old_split):
    name = found.service["metadata"]["name"]
    allowed = [old_split] if old_split and old_split != expected.split else []
    shown = recorder.splits(name)
    if shown != [*allowed, expected.split] and (shown or expected.split):
        yield f"the Route showed {shown} and not {[*allowed, expected.split]}"
    for tag, url in sorted(recorder.urls(name)):
        if _private(urls(expected.route).get(tag, "")) and not _private(url):
            yield f"{url} was public"


def _owners(found):
    service, configuration = found.service["metadata"], found.configuration["metadata"]
    of_service = {"service": service["name"], "serviceUID": service["uid"]}
    of_both = of_service | {"configuration": configuration["name"], "configurationUID": configuration["uid"]}
    chain = [(found.configuration, service, of_service)]
    chain += [(found.route, service, {"service": service["name"]})] if found.route else []
    chain += [(revision, configuration, of_both) for revision in found.revisions.values()]
    for obj, owner, labels in chain:
        meta = obj["metadata"]
        owners = [(ref["uid"], ref.get("controller")) for ref in meta.get("ownerReferences", [])]
        if owners != [(owner["uid"], True)]:
            yield f"{obj['kind']} {meta['name']} has the owners {owners}"
        for label, value in labels.items():
            if meta.get("labels", {}).get(KNATIVE + label) != value:
                yield f"{obj['kind']} {meta['name']} has a wrong {label} label"


def _generations(found):
    generation = found.configuration["metadata"]["generation"]
    labels = {n: int(r["metadata"]["labels"][KNATIVE + "configurationGeneration"]) for n, r in found.revisions.items()}
    if max(labels.values(), default=0) > generation:
        yield f"a later deploy would reuse a Revision: {labels} under generation {generation}"
    if len(set(labels.values())) < len(labels):
        yield f"two Revisions share a generation: {labels}"


def tool_fault(tool, target, namespace, name):
    """Deploy new code with no traffic block, by the tool that deploys at the source. Returns what went wrong."""
    image = f"dev.local/next:{secrets.token_hex(4)}"
    tool(target, namespace, [manifest("Service", name, {"template": {"spec": {"containers": [{"image": image}]}}})])
    service = target.settle(namespace, name)
    served = [(image_of(target.get("Revision", namespace, each)), percent) for each, percent, _ in split(service)]
    return None if served == [(image, 100)] else f"after {tool.__name__} of {image} it serves {served}"


def state_faults(found, runs):
    """What is wrong with a Snapshot that is to serve runs, a sorted list of (image, percent), whatever the names."""
    served = sorted((image_of(found.revisions[name]), percent) for name, percent, _ in found.split)
    wrong = [] if served == runs else [f"it serves {served} and not {runs}"]
    return [*wrong, *_owners(found), *_generations(found)]


def deploy_fault(target, namespace, name, deploys):
    """Deploy new code so many times. Returns what went wrong, or None if each deploy served its own."""
    for _ in range(deploys):
        image = f"dev.local/next:{secrets.token_hex(4)}"
        revision = target.deploy(namespace, name, image, traffic=[to(LATEST, 100)])
        if (runs := image_of(target.get("Revision", namespace, revision))) != image:
            return f"a deploy of {image} was given {revision}, which runs {runs}"
        if (served := split(target.get("Route", namespace, name))) != [(revision, 100, "")]:
            return f"after the deploy of {revision} it serves {served}"
    return None


def assert_deletion_cascades(target, namespace, name):
    names = set(target.snapshot(namespace, name).revisions)
    assert names, f"{namespace}/{name} has no Revisions"
    target.delete("Service", namespace, name)
    for kind in ("Configuration", "Route"):
        target.wait_gone(kind, namespace, name)
    until(lambda: not any(target.get("Revision", namespace, each) for each in names), f"the end of {names}")
