"""Eventing's objects and DomainMappings get Ready once what they refer to has an address. No event is delivered."""

from tests.cluster.standin.controller import Controller
from tests.cluster.standin.objects import SERVING, key_of, labels, name_of

ADDRESSABLE = ("Service", "Route", "Broker", "InMemoryChannel", "Sequence")
SINK_ENV = ("K_SINK", "K_CE_OVERRIDES")


def resolve(destination, namespace, look_up):
    """The URL of a ref or a uri, or None. look_up(kind, namespace, name) gives the object."""
    ref = destination.get("ref")
    if not ref:
        return destination.get("uri")
    namespace = ref.get("namespace") or namespace
    if (ref.get("apiVersion"), ref["kind"]) == ("v1", "Service"):
        return f"http://{ref['name']}.{namespace}.svc.cluster.local"
    found = look_up(ref["kind"], namespace, ref["name"]) if ref["kind"] in ADDRESSABLE else None
    return (found or {}).get("status", {}).get("address", {}).get("url")


def inject(cache, service, namespace):
    """What Eventing's webhook does to a Service that a SinkBinding with a known sink has for its subject."""
    for binding in cache.list("SinkBinding", namespace):
        sink = _is_subject(binding, service) and resolve(binding["spec"].get("sink", {}), namespace, cache.get)
        for container in service["spec"]["template"]["spec"].get("containers", []) if sink else ():
            own = [variable for variable in container.get("env", []) if variable["name"] not in SINK_ENV]
            container["env"] = [*own, {"name": "K_SINK", "value": sink}, {"name": "K_CE_OVERRIDES"}]


def _is_subject(binding, service):
    subject = binding.get("spec", {}).get("subject", {})
    if (subject.get("apiVersion"), subject.get("kind")) != (SERVING, "Service"):
        return False
    if "name" in subject:
        return subject["name"] == service["metadata"].get("name")
    return subject.get("selector", {}).get("matchLabels", {}).items() <= labels(service).items()


class Resolver(Controller):
    parts = ("Resolved",)
    tracked = ADDRESSABLE

    def destinations(self, spec):
        """What must have an address, by the reason to give if it has none."""
        return {}

    def address(self, namespace, name):
        return None

    async def reconcile(self, obj, conditions):
        for reason, destination in self.destinations(obj.get("spec", {})).items():
            if destination and not self.resolve(obj, destination):
                conditions.mark("Resolved", "False", reason, "It refers to something that has no address.")
                return
        if url := self.address(*key_of(obj)):
            obj["status"]["address"] = {"url": url}
        conditions.mark("Resolved", "True")

    def resolve(self, obj, destination):
        def look_up(kind, namespace, name):
            return self.track(obj, kind, name, namespace)

        return resolve(destination, obj["metadata"]["namespace"], look_up)


class Brokers(Resolver):
    kind = "Broker"

    def address(self, namespace, name):
        return f"http://broker-ingress.knative-eventing.svc.cluster.local/{namespace}/{name}"


class Channels(Resolver):
    kind = "InMemoryChannel"

    def address(self, namespace, name):
        return f"http://{name}-kn-channel.{namespace}.svc.cluster.local"


class Sequences(Resolver):
    kind = "Sequence"

    def destinations(self, spec):
        return {f"Step{number}NotReady": step for number, step in enumerate(spec.get("steps", []))}

    def address(self, namespace, name):
        return f"http://{name}-kn-sequence-0-kn-channel.{namespace}.svc.cluster.local"


class Triggers(Resolver):
    kind = "Trigger"

    def destinations(self, spec):
        broker = spec.get("brokerRef") or {"kind": "Broker", "name": spec.get("broker", "default")}
        return {"BrokerDoesNotExist": {"ref": broker}, "SubscriberResolveFailed": spec.get("subscriber")}


class Subscriptions(Resolver):
    kind = "Subscription"

    def destinations(self, spec):
        channel = {"ref": spec["channel"]} if "channel" in spec else None
        return {"ChannelReferenceFailed": channel, "SubscriberResolveFailed": spec.get("subscriber")}


class PingSources(Resolver):
    kind = "PingSource"

    def destinations(self, spec):
        return {"NotFound": spec.get("sink")}


class EventPolicies(Resolver):
    kind = "EventPolicy"


class SinkBindings(Resolver):
    kind = "SinkBinding"

    async def reconcile(self, binding, conditions):
        """Like Eventing's, it says nothing of its sink while its subject is missing."""
        spec, namespace = binding.get("spec", {}), binding["metadata"]["namespace"]
        if "name" in spec.get("subject", {}) and not self.track(binding, "Service", spec["subject"]["name"]):
            conditions.mark("Resolved", "False", "SubjectMissing")
            return
        sink = self.resolve(binding, spec.get("sink", {}))
        if not sink:
            conditions.mark("Resolved", "False", "NoAddressable")
            return
        binding["status"]["sinkUri"] = sink
        for service in self.cache.list("Service", namespace):
            env = service["spec"]["template"]["spec"]["containers"][0].get("env", [])
            if _is_subject(binding, service) and {"name": "K_SINK", "value": sink} not in env:
                # The webhook adds the sink to any write.
                await self.cache.update("Service", service)
        conditions.mark("Resolved", "True")


class DomainMappings(Resolver):
    kind = "DomainMapping"
    tracked = (*ADDRESSABLE, "ClusterDomainClaim")

    def destinations(self, spec):
        return {"ResolveFailed": {"ref": spec["ref"]} if "ref" in spec else None}

    async def reconcile(self, mapping, conditions):
        claim = self.track(mapping, "ClusterDomainClaim", name_of(mapping), "") or {}
        if claim.get("spec", {}).get("namespace") == mapping["metadata"]["namespace"]:
            await super().reconcile(mapping, conditions)
        else:
            conditions.mark("Resolved", "False", "DomainAlreadyClaimed", "No claim gives the domain to this namespace.")


CONTROLLERS = (
    *(Brokers, Channels, Sequences, Triggers, Subscriptions),
    *(PingSources, EventPolicies, SinkBindings, DomainMappings),
)
