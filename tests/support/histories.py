"""Ways in which a Service came to be what it is. Each takes (cluster, namespace, name) and leaves it settled."""

from tests.support.knative import KNATIVE, LATEST, VISIBILITY, to

QUEUE = "queue.sidecar." + KNATIVE
# Values that Jinja, YAML 1.1 or Ansible's typing would each turn into something else.
ODD_VALUES = [
    "{{ x }}",
    "{% raw %}",
    "08",
    "y",
    '{"a": 1}',
    "1e3",
    "0o17",
    "22:22",
    "2026-01-01",
    "=",
    "~",
    "a\nb\n",
    "é",
]


def deploys(cluster, namespace, name, *images, named=False, **details):
    return [
        cluster.deploy(namespace, name, f"dev.local/{image}:{n}", f"{name}-v{n}" if named else None, **details)
        for n, image in enumerate(images, 1)
    ]


def named_split(cluster, namespace, name):
    first, second, _ = deploys(cluster, namespace, name, "app", "app", "app", named=True)
    cluster.set_traffic(namespace, name, to(first, 50), to(second, 50))


def generated_split(cluster, namespace, name):
    first, second, _ = deploys(cluster, namespace, name, "app", "app", "app")
    cluster.set_traffic(namespace, name, to(first, 50), to(second, 50))


def slow_canary(cluster, namespace, name):
    *_, third, _ = deploys(cluster, namespace, name, "app", "app", "app", "slow")
    cluster.set_traffic(namespace, name, to(third, 90), to(LATEST, 10))


def broken_newest(cluster, namespace, name):
    deploys(cluster, namespace, name, "app", "app", "broken")


def tagged_old(cluster, namespace, name):
    first, *_ = deploys(cluster, namespace, name, "app", "app", "app")
    cluster.set_traffic(namespace, name, to(LATEST, 100), to(first, 0, "old"))


def three_deploys(cluster, namespace, name):
    deploys(cluster, namespace, name, "app", "app", "app")


def one_deploy(cluster, namespace, name):
    deploys(cluster, namespace, name, "app")


def generation_200(cluster, namespace, name):
    *_, third = deploys(cluster, namespace, name, "app", "app", "app")
    cluster.skip_generations(namespace, name, 200)
    last = cluster.deploy(namespace, name, "dev.local/app:200")
    cluster.set_traffic(namespace, name, to(third, 50), to(last, 50))


def cluster_local(cluster, namespace, name):
    first, _ = deploys(cluster, namespace, name, "app", "app", metadata={"labels": {VISIBILITY: "cluster-local"}})
    cluster.set_traffic(namespace, name, to(LATEST, 100), to(first, 0, "old"))


def private_tag(cluster, namespace, name):
    first, _ = deploys(cluster, namespace, name, "app", "app")
    cluster.set_traffic(namespace, name, to(LATEST, 100, "open"), to(first, 0, "admin"))
    cluster.make_private(namespace, name, "admin")


def odd_spec(cluster, namespace, name):
    def deploy(version, annotations):
        serving = {
            "image": f"dev.local/app:{version}",
            "ports": [{"name": "h2c", "containerPort": 9000}],
            "env": [{"name": f"V{n}", "value": value} for n, value in enumerate(ODD_VALUES)],
            "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}],
            "resources": {"requests": {"cpu": "250m"}},
        }
        pod = {
            "containers": [serving, {"name": "sidecar", "image": f"dev.local/sidecar:{version}", "args": ODD_VALUES}],
            "initContainers": [{"image": "dev.local/prepare:1"}],
            "volumes": [{"name": "scratch", "emptyDir": {}}],
        }
        return cluster.deploy(namespace, name, None, pod=pod, annotations=annotations, labels={"release": "08"})

    first = deploy(1, {QUEUE + "resource-percentage": "20"})
    deploy(2, {QUEUE + "cpu-resource-request": "50m", QUEUE + "memory-resource-limit": "256Mi", "note": "{{ x }}"})
    cluster.set_traffic(namespace, name, to(first, 30), to(LATEST, 70))


def moved_tag(registry):
    """The history of two Revisions of one tag, which has since moved to a third image."""

    def history(cluster, namespace, name):
        tag, made = f"{namespace}/{name}:stable", []
        for content in ("first", "second"):
            registry.push(tag, content)
            init = {"initContainers": [{"image": registry.image(tag)}]}
            made.append(cluster.deploy(namespace, name, registry.image(tag), pod=init, annotations={"build": content}))
        cluster.set_traffic(namespace, name, to(made[0], 20), to(LATEST, 80))
        registry.push(tag, "third")

    return history
