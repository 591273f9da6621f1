"""A Revision's digests and readiness. No pod runs: the first container's image says how it would fare."""

import time

from tests.cluster.standin import images
from tests.cluster.standin.controller import Controller, Retry
from tests.cluster.standin.objects import REVISION_UID, key_of, labels, name_of

SECONDS_TO_START = 0.05
SECONDS_IF_SLOW = 3


class RevisionController(Controller):
    kind = "Revision"
    parts = ("ContainerHealthy", "ResourcesAvailable")

    def __init__(self, cache):
        super().__init__(cache)
        self._started = {}
        cache.listeners["Pod"].append(self._wake_for_pod)

    async def reconcile(self, revision, conditions):
        if "containerStatuses" not in revision["status"]:
            if not conditions.before:
                # Seen, but with no digest yet: a reader must not take observedGeneration for more than that.
                conditions.mark("ResourcesAvailable", "Unknown", "ResolvingDigests")
                return
            await self._resolve(revision, conditions)

        # The stand-in makes no Deployments, so any that has the name is another's.
        deployment = f"{name_of(revision)}-deployment"
        if self.cache.get("Deployment", revision["metadata"]["namespace"], deployment):
            message = f'The name is taken by a Deployment "{deployment}" that we do not own.'
            conditions.mark("ResourcesAvailable", "False", "NotOwned", message)
            raise Retry(message)

        image = revision["spec"]["containers"][0]["image"]
        started = self._started.setdefault(revision["metadata"]["uid"], time.monotonic())
        left = started + (SECONDS_IF_SLOW if "slow" in image else SECONDS_TO_START) - time.monotonic()
        if waiting := self._unscheduled(revision):
            conditions.mark("ResourcesAvailable", "False", waiting.get("reason"), waiting.get("message"))
        elif left > 0:
            for part in self.parts:
                conditions.mark(part, "Unknown", "Deploying")
            self.wake_after(key_of(revision), left)
        elif "broken" in image:
            conditions.mark("ResourcesAvailable", "False", "ProgressDeadlineExceeded", "No pod got Ready in time.")
        else:
            for part in (*self.parts, "Active"):
                conditions.mark(part, "True")

    async def _resolve(self, revision, conditions):
        found = {}
        try:
            for field in ("container", "initContainer"):
                for container in revision["spec"].get(f"{field}s", []):
                    digest = await images.resolve(container["image"])
                    entry = {"name": container["name"]} | ({"imageDigest": digest} if digest else {})
                    found.setdefault(f"{field}Statuses", []).append(entry)
        except images.Missing as error:
            conditions.mark("ContainerHealthy", "False", "ContainerMissing", str(error))
            raise Retry(error) from error
        revision["status"].update(found)

    def _unscheduled(self, revision):
        """The condition of a pod that has no node. Only tests make such pods."""
        for pod in self.cache.list("Pod", revision["metadata"]["namespace"]):
            if labels(pod)[REVISION_UID] == revision["metadata"]["uid"]:
                for each in pod["status"].get("conditions", []):
                    if (each["type"], each["status"]) == ("PodScheduled", "False"):
                        return each
        return None

    def _wake_for_pod(self, pod):
        namespace = pod["metadata"]["namespace"]
        for revision in self.cache.list("Revision", namespace):
            if revision["metadata"]["uid"] == labels(pod)[REVISION_UID]:
                self.wake((namespace, name_of(revision)))
