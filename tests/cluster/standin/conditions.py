"""Status conditions, where Ready sums up the others."""

from tests.cluster.standin.objects import now


def condition(obj, kind="Ready"):
    return next((c for c in obj.get("status", {}).get("conditions", []) if c["type"] == kind), {"status": "Unknown"})


def observed(obj):
    return obj.get("status", {}).get("observedGeneration") == obj["metadata"]["generation"]


def is_ready(obj):
    return observed(obj) and condition(obj)["status"] == "True"


def is_failed(obj):
    return observed(obj) and condition(obj)["status"] == "False"


class Conditions:
    """Edits an object's conditions in place. What a pass does not mark stays as the last pass left it."""

    def __init__(self, obj, parts):
        self.obj, self.parts = obj, parts
        self.before = {c["type"]: c for c in obj.setdefault("status", {}).get("conditions", [])}
        self.current = {kind: {"type": kind, "status": "Unknown"} for kind in ("Ready", *parts)} | self.before
        if not observed(obj):
            self.mark("Ready", "Unknown")
            # A part that failed before makes it False, but still under this reason.
            self.current["Ready"] |= {"reason": "NewObservedGenFailure", "message": "this generation is not dealt with"}

    def mark(self, kind, status, reason="", message=""):
        details = {key: value for key, value in (("reason", reason), ("message", message)) if value}
        self.current[kind] = {"type": kind, "status": status, **details}
        if kind == "Ready" or kind in self.parts:
            # The worst condition speaks for all; among equals, the one just marked.
            candidates = [self.current[each] for each in (kind, *self.parts)]
            worst = min(candidates, key=lambda c: ["False", "Unknown", "True"].index(c["status"]))
            self.current["Ready"] = worst | {"type": "Ready"}

    def follow(self, kind, child):
        """Take over the child's Ready condition."""
        ready = condition(child)
        self.mark(kind, ready["status"], ready.get("reason"), ready.get("message"))

    def status(self, kind):
        return self.current[kind]["status"]

    def finish(self):
        stamped = []
        for kind, new in sorted(self.current.items()):
            old = self.before.get(kind, {})
            same = all(old.get(field) == new.get(field) for field in ("status", "reason", "message"))
            stamped.append(old if same else new | {"lastTransitionTime": now()})
        self.obj["status"].update(conditions=stamped, observedGeneration=self.obj["metadata"]["generation"])
