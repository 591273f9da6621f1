"""Turn a Route's targets into Revisions, or say why that cannot be done."""

from tests.cluster.standin.conditions import condition, is_ready
from tests.cluster.standin.objects import CONFIGURATION, SERVICE, labels


class BadTarget(Exception):
    def __init__(self, failed, reason, message):
        super().__init__(message)
        self.status = "False" if failed else "Unknown"
        self.reason = reason


def resolve(route, look_up):
    """The targets, each with a revisionName, and equal ones merged. look_up(kind, name) gives an object or None."""
    targets, problems = {}, []
    for target in route["spec"]["traffic"]:
        try:
            name = _revision_name(route, target, look_up)
        except BadTarget as problem:
            problems.append(problem)
            continue
        blank = target | {"revisionName": name, "percent": 0}
        targets.setdefault((target.get("tag"), name, target["latestRevision"]), blank)["percent"] += target["percent"]
    if problems:
        raise next((problem for problem in reversed(problems) if problem.status == "False"), problems[0])
    return list(targets.values())


def _revision_name(route, target, look_up):
    def need(kind, name):
        if found := look_up(kind, name):
            return found
        raise BadTarget(True, f"{kind}Missing", f"The traffic names {kind} {name}, which is not there.")

    if name := target.get("revisionName"):
        revision = need("Revision", name)
        service = labels(route).get(SERVICE)
        if service and labels(revision).get(SERVICE) != service:
            raise BadTarget(True, "RevisionNotOwned", f"Revision {name} is not one of Service {service}.")
    else:
        configuration = need("Configuration", target["configurationName"])
        name = configuration.get("status", {}).get("latestReadyRevisionName")
        if not name:
            raise _unready(configuration)
        revision = need("Revision", name)
    if not is_ready(revision):
        raise _unready(revision)
    if CONFIGURATION in labels(revision):
        need("Configuration", labels(revision)[CONFIGURATION])
    return name


def _unready(obj):
    message = f"{obj['kind']} {obj['metadata']['name']} cannot serve."
    return BadTarget(condition(obj)["status"] == "False", "RevisionMissing", message)
