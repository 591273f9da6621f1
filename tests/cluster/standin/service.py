"""A Service keeps a Configuration and a Route of its own name, if they are its own."""

from tests.cluster.standin import defaults
from tests.cluster.standin.conditions import observed
from tests.cluster.standin.configuration import name_is_taken
from tests.cluster.standin.controller import Controller, Retry
from tests.cluster.standin.objects import (
    LAST_APPLIED,
    ROLLOUT_DURATION,
    ROUTES,
    SERVICE,
    SERVICE_UID,
    SERVING,
    annotations,
    child_metadata,
    clone,
    controls,
    key_of,
    labels,
    name_of,
    routes_of,
    template_name,
    without,
)

PART_OF = {"Configuration": "ConfigurationsReady", "Route": "RoutesReady"}


class ServiceController(Controller):
    kind = "Service"
    parts = tuple(PART_OF.values())
    children = tuple(PART_OF)

    async def reconcile(self, service, conditions):
        configuration = await self._keep(service, conditions, self._configuration(service))
        if observed(configuration):
            _copy_status(configuration, service, "latestCreatedRevisionName", "latestReadyRevisionName")
            conditions.follow("ConfigurationsReady", configuration)
        else:
            conditions.mark("ConfigurationsReady", "Unknown", "OutOfDate", "The Configuration is catching up.")
            if template_name(configuration):
                return
        if name_is_taken(self.cache, configuration):
            message = f"Another Revision is called {template_name(configuration)}. Traffic stays where it is."
            conditions.mark("RoutesReady", "False", "RevisionNameTaken", message)
            return

        route = await self._keep(service, conditions, _route(service))
        if not observed(route):
            conditions.mark("RoutesReady", "Unknown", "OutOfDate", "The Route is catching up.")
            return
        _copy_status(route, service, "url", "address", "traffic")
        conditions.follow("RoutesReady", route)
        if conditions.status("RoutesReady") == "True" and not _migrated(route, configuration):
            conditions.mark("RoutesReady", "Unknown", "TrafficNotMigrated", "The Route serves an earlier split.")

    async def _keep(self, service, conditions, wanted):
        kind = wanted["kind"]
        found = self.cache.get(kind, *key_of(service))
        if not found:
            return await self.cache.create(kind, wanted)
        if not controls(service, found):
            conditions.mark(PART_OF[kind], "False", "NotOwned", f"{kind} {name_of(found)} is not this Service's.")
            raise Retry(f"the {kind} is not its own")
        spec = clone(found["spec"])
        if kind == "Configuration" and spec != wanted["spec"]:
            # Knative compares after filling in today's defaults, so a new default alone makes no Revision.
            settings = self.cache.settings("config-defaults", service["metadata"]["namespace"])
            defaults.fill_resources(spec["template"]["spec"], settings)
        if (spec, labels(found), annotations(found)) == (wanted["spec"], labels(wanted), annotations(wanted)):
            return found
        # Whatever others have put in these is lost.
        metadata = found["metadata"] | {"labels": labels(wanted), "annotations": annotations(wanted)}
        return await self.cache.update(kind, found | {"metadata": metadata, "spec": wanted["spec"]})

    def _configuration(self, service):
        name = name_of(service)
        routes = routes_of(self.cache.get("Configuration", *key_of(service)) or {}) | {name}
        metadata = child_metadata(
            service,
            name,
            labels(service) | {SERVICE: name, SERVICE_UID: service["metadata"]["uid"]},
            without(annotations(service), LAST_APPLIED, *ROLLOUT_DURATION) | {ROUTES: ",".join(sorted(routes))},
        )
        spec = {"template": service["spec"]["template"]}
        return {"apiVersion": SERVING, "kind": "Configuration", "metadata": metadata, "spec": spec}


def _route(service):
    name = name_of(service)
    traffic = [t if t.get("revisionName") else t | {"configurationName": name} for t in service["spec"]["traffic"]]
    kept = without(annotations(service), LAST_APPLIED)
    metadata = child_metadata(service, name, labels(service) | {SERVICE: name}, kept)
    return {"apiVersion": SERVING, "kind": "Route", "metadata": metadata, "spec": {"traffic": traffic}}


def _copy_status(child, service, *fields):
    service["status"] = without(service["status"], *fields) | {
        field: child["status"][field] for field in fields if field in child["status"]
    }


def _migrated(route, configuration):
    latest = configuration.get("status", {}).get("latestReadyRevisionName")

    def split(targets):
        return [(t.get("revisionName", latest), t["percent"], t.get("tag")) for t in targets]

    return split(route["spec"]["traffic"]) == split(route["status"].get("traffic", []))
