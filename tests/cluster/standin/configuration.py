"""A Configuration finds or makes the Revision of its template, and names the latest one that is Ready."""

from tests.cluster.standin.cache import Refused
from tests.cluster.standin.conditions import condition, is_ready
from tests.cluster.standin.controller import Controller
from tests.cluster.standin.objects import (
    CONFIGURATION,
    CONFIGURATION_UID,
    CREATOR,
    GENERATION,
    LAST_MODIFIER,
    ROUTES,
    ROUTING_STATE,
    ROUTING_STATE_MODIFIED,
    SERVICE,
    SERVICE_UID,
    SERVING,
    annotations,
    child_metadata,
    child_name,
    controls,
    labels,
    name_of,
    now,
    template_name,
)


def name_is_taken(cache, configuration):
    """Whether the template names a Revision that cannot be the template's."""
    revision = cache.get("Revision", configuration["metadata"]["namespace"], template_name(configuration))
    if not revision:
        return False
    same_generation = _generation(revision) == configuration["metadata"]["generation"]
    same_spec = revision["spec"] == configuration["spec"]["template"]["spec"]
    return not (controls(configuration, revision) and (same_generation or same_spec))


class ConfigurationController(Controller):
    kind = "Configuration"
    children = ("Revision",)

    async def reconcile(self, configuration, conditions):
        if name_is_taken(self.cache, configuration):
            conditions.mark("Ready", "False", "RevisionFailed", f"{template_name(configuration)} already exists.")
            return
        created = self._find(configuration) or await self._create(configuration, conditions)

        status = configuration["status"]
        status["latestCreatedRevisionName"] = name_of(created)
        if status.get("latestReadyRevisionName") != name_of(created):
            conditions.mark("Ready", "Unknown")
        if condition(created)["status"] == "False":
            message = f"Revision {name_of(created)} is not Ready: {condition(created).get('message')}"
            conditions.mark("Ready", "False", "RevisionFailed", message)
        if ready := self._latest_ready(configuration, created):
            status["latestReadyRevisionName"] = name_of(ready)
            if name_of(ready) == name_of(created):
                conditions.mark("Ready", "True")

    def _revisions(self, configuration):
        """By label alone: the owner's UID plays no part."""
        everything = self.cache.list("Revision", configuration["metadata"]["namespace"])
        return [revision for revision in everything if labels(revision).get(CONFIGURATION) == name_of(configuration)]

    def _find(self, configuration):
        if name := template_name(configuration):
            return self.cache.get("Revision", configuration["metadata"]["namespace"], name)
        # The trap: the spec is not compared.
        generation = configuration["metadata"]["generation"]
        return next((r for r in self._revisions(configuration) if _generation(r) == generation), None)

    async def _create(self, configuration, conditions):
        try:
            return await self.cache.create("Revision", _revision(configuration))
        except Refused as error:
            if error.status != 409:
                conditions.mark("Ready", "False", "RevisionFailed", f"No Revision could be made: {error}")
            raise

    def _latest_ready(self, configuration, created):
        candidates = self._revisions(configuration)
        named, newest = template_name(configuration), configuration["metadata"]["generation"]
        namespace = configuration["metadata"]["namespace"]
        if present := self.cache.get("Revision", namespace, configuration["status"].get("latestReadyRevisionName")):
            oldest = _generation(present) or newest
            also = _generation(created) if named else None
            candidates = [r for r in candidates if oldest <= _generation(r) <= newest or _generation(r) == also]
        return max(filter(is_ready, candidates), key=lambda r: (name_of(r) == named, _generation(r)), default=None)


def _generation(revision):
    label = labels(revision).get(GENERATION, "")
    return int(label) if label.isdigit() else 0


def _revision(configuration):
    meta, template = configuration["metadata"], configuration["spec"]["template"]
    given = annotations(configuration)
    ties = {
        CONFIGURATION: meta["name"],
        CONFIGURATION_UID: meta["uid"],
        GENERATION: str(meta["generation"]),
        SERVICE: labels(configuration).get(SERVICE),
        SERVICE_UID: labels(configuration).get(SERVICE_UID),
        ROUTING_STATE: "active" if ROUTES in given else "pending",
    }
    notes = {CREATOR: given.get(LAST_MODIFIER), ROUTES: given.get(ROUTES), ROUTING_STATE_MODIFIED: now()}
    metadata = child_metadata(
        configuration,
        template_name(configuration) or child_name(meta["name"], f"-{meta['generation']:05d}"),
        labels(template) | {key: value for key, value in ties.items() if value},
        annotations(template) | {key: value for key, value in notes.items() if value},
    )
    return {"apiVersion": SERVING, "kind": "Revision", "metadata": metadata, "spec": template["spec"]}
