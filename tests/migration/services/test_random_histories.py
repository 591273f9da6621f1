"""Whatever deploys, splits and tags a Service has been through, it arrives right."""

import random

import pytest

from tests.support import judge, modules
from tests.support.knative import LATEST, side_by_side, to

SERVICES = 10


class History:
    """A random life for one Service. `steps` tells it, for the failure's message."""

    def __init__(self, cluster, namespace, name, seed):
        self.cluster, self.where, self.name = cluster, (namespace, name), name
        self.random = random.Random(f"{seed} {name}")
        self.working, self.named, self.steps = [], {}, []

    def live(self):
        self.deploy()
        moves = {self.deploy: 5, self.split: 4, self.fail: 1, self.skip: 1, self.collect: 1, self.reapply: 1}
        for move in self.random.choices(list(moves), list(moves.values()), k=self.random.randint(1, 7)):
            move()

    def deploy(self, app="app"):
        image = f"dev.local/{app}:{len(self.steps)}"
        name = f"{self.name}-r{len(self.steps)}" if self.random.random() < 0.4 else None
        revision = self._apply(image, name)
        if app == "app":
            self.working.append(revision)
            self.named |= {name: image} if name else {}

    def fail(self):
        self.deploy("broken")

    def skip(self):
        generation = self.cluster.get("Configuration", *self.where)["metadata"]["generation"]
        self.cluster.skip_generations(*self.where, generation + self.random.randint(2, 5))
        self.deploy()

    def reapply(self):
        """Roll back by applying an old named template: its Revision is then the latest, with an old generation."""
        present = self.cluster.get("Service", *self.where)["status"]["latestCreatedRevisionName"]
        if names := sorted(self.named.keys() & set(self.working) - {present}):
            name = self.random.choice(names)
            self._apply(self.named[name], name)

    def split(self):
        # No Revision twice: Knative merges equal targets, and then never reports the Service Ready.
        choices = [LATEST, *self.working]
        revisions = self.random.sample(choices, self.random.randint(1, min(4, len(choices))))
        cuts = sorted(self.random.choice([0, 100, self.random.randint(1, 99)]) for _ in revisions[1:])
        shares = [end - start for start, end in zip([0, *cuts], [*cuts, 100], strict=True)]
        tags = self.random.sample(["blue", "green", "old", None, None, None, None], len(revisions))
        self.steps.append(list(zip(revisions, shares, tags, strict=True)))
        self.cluster.set_traffic(*self.where, *map(to, revisions, shares, tags))

    def collect(self):
        if unused := sorted(set(self.working) - self.cluster.snapshot(*self.where).routed):
            revision = self.random.choice(unused)
            self.steps.append(f"delete {revision}")
            self.working.remove(revision)
            self.cluster.delete("Revision", self.where[0], revision)

    def _apply(self, image, name):
        # Spelled out, since a named template must equal its Revision to be applied again.
        revision = self.cluster.deploy(*self.where, image, name, pod={"enableServiceLinks": False})
        self.steps.append(f"deploy {image} as {revision}")
        return revision


@pytest.mark.parametrize(("seed", "revisions"), [(1, "routed"), (2, "all"), (3, "routed")])
def test_random_histories_arrive_exactly(source, target, namespace, recorder, proxy, tmp_path, seed, revisions):
    lives = [History(source, namespace, f"app{number}", seed) for number in range(SERVICES)]
    side_by_side(History.live, lives)
    originals, backup = source.snapshots(namespace), tmp_path / "backup.yaml"

    modules.succeed("kn_export", kubeconfig=source.kubeconfig, namespaces=[namespace], revisions=revisions, dest=backup)
    modules.succeed("kn_import", kubeconfig=target.kubeconfig, src=backup)
    found, link = target.snapshots(namespace), proxy(target)
    again = modules.succeed("kn_import", kubeconfig=link.kubeconfig, src=backup)

    def check(life):
        original = originals[life.name]
        kept = original.revisions if revisions == "all" else None
        assert judge.faults(original, found[life.name], revisions=kept, recorder=recorder) == {}, life.steps
        assert judge.deploy_fault(target, namespace, life.name, 2) is None, life.steps

    side_by_side(check, lives)
    assert (again["changed"], link.writes) == (False, [])
