"""A shop of two Services and three schedules on its way between two clusters, driven without Ansible."""

from ansible_collections.knops.knative.plugins.module_utils._backup import shifted

from tests.shop import reference
from tests.support import modules
from tests.support.forwarders import Forwarders
from tests.support.knative import side_by_side
from tests.support.move import thing

CRON = "batch/v1/CronJob"
SERVICES = ("mailer", "stock")
# The PingSource feeds both Services, one CronJob calls stock, and the other one calls nobody.
SCHEDULES = {"tick": "PingSource", "restock": CRON, "invoices": CRON}
TAKEN = {"include": ["all"], "include_kinds": ["CronJob.batch"]}


def cron_job(name, env=(), **spec):
    container = {"name": "job", "image": "dev.local/job:1", "env": list(env)}
    pod = {"spec": {"restartPolicy": "Never", "containers": [container]}}
    spec = {"schedule": "0 3 * * *", "jobTemplate": {"spec": {"template": pod}}, **spec}
    return thing("CronJob", name, apiVersion="batch/v1", spec=spec)


def deploy_shop(cluster, namespace):
    cluster.create(thing("ConfigMap", "settings", data={"MODE": "old"}), namespace)
    uses = {"envFrom": [{"configMapRef": {"name": "settings"}}]}
    side_by_side(lambda name: cluster.deploy(namespace, name, f"dev.local/{name}:1", container=uses), SERVICES)
    broker = {"ref": {"apiVersion": "eventing.knative.dev/v1", "kind": "Broker", "name": "main"}}
    for obj in (
        thing("Broker", "main", spec={}),
        *(thing("Trigger", name, spec={"broker": "main", "subscriber": {"ref": reference(name)}}) for name in SERVICES),
        thing("PingSource", "tick", spec={"schedule": "* * * * *", "sink": broker}),
        cron_job("restock", [{"name": "URL", "value": f"http://stock.{namespace}.svc.cluster.local"}]),
        cron_job("invoices"),
    ):
        cluster.create(obj, namespace)


def is_active(obj):
    return bool(obj) and not obj["spec"].get("suspend") and obj["spec"]["schedule"] != "0 0 30 2 *"


class Moving:
    """Each has links of its own, so two of them are two machines."""

    def __init__(self, source, target, namespace, proxy, logins=None):
        self.source, self.target, self.namespace, self._proxy = source, target, namespace, proxy
        self.old, self.new = map(proxy, logins or (source, target))
        self.forwarders = Forwarders(self.old)

    def elsewhere(self, logins=None):
        return Moving(self.source, self.target, self.namespace, self._proxy, logins)

    def options(self, *names, **more):
        sides = {"kubeconfig": self.new.kubeconfig, "source": {"kubeconfig": self.old.kubeconfig}}
        given = {**sides, "namespaces": [self.namespace], "names": names or None, **TAKEN, **more}
        return {option: value for option, value in given.items() if value is not None}

    def attempt(self, wish, *names, **options):
        way = {"forward_to": "http://ingress.new.test", "forwarder_image": "dev.local/caddy:2", "watch_seconds": 0}
        given = {**way, "steps": [50, 100], "wait_timeout": 120, **options}
        return modules.attempt("_move", wish=wish, **self.options(*names, **given))

    def run(self, wish, *names, **options):
        result = self.attempt(wish, *names, **options)
        assert not result.get("failed"), result["msg"]
        return result

    def sync(self, *names, call=modules.succeed, **options):
        return call("kn_import", **self.options(*names, **{"dormant": True, **options}))

    def reset(self):
        self.old.reset()
        self.new.reset()

    @property
    def writes(self):
        return [*self.old.writes, *self.new.writes]

    def refused(self, wish, *names, **options):
        """The result of a run that must fail before its first write, and in a preview too."""
        self.reset()
        preview, result = (self.attempt(wish, *names, check_mode=mode, **options) for mode in (True, False))
        assert (preview.get("failed"), result.get("failed"), self.writes) == (True, True, [])
        assert codes(preview) == codes(result) and result["msg"].endswith("Nothing was written.")
        return result

    def shares(self):
        return {obj["metadata"]["name"]: shifted.percent(obj) for obj in self.source.list("Service", self.namespace)}

    def active(self, schedules=SCHEDULES):
        """For each schedule, "old", "new", "old new" or ""."""
        sides = {"old": self.source, "new": self.target}
        return {
            name: " ".join(side for side, at in sides.items() if is_active(at.get(kind, self.namespace, name)))
            for name, kind in schedules.items()
        }


def codes(result):
    return {problem["code"] for problem in result.get("problems", [])}


def everywhere(side):
    return dict.fromkeys(SCHEDULES, side)
