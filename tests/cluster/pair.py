"""A source and a target cluster, and the image registry that they share."""

import shlex
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.cluster import registry
from tests.cluster.control_plane import start_knative, start_kubernetes
from tests.cluster.processes import Processes

FEATURES = {
    "kubernetes.podspec-init-containers": "enabled",
    "kubernetes.podspec-persistent-volume-claim": "enabled",
    "kubernetes.podspec-persistent-volume-write": "enabled",
}
TARGET = {"config-domain": {"example.com": ""}, "config-features": FEATURES, "config-autoscaler": {}}
# The source allows more, so that tests can meet a target that refuses what the source ran.
SOURCE = TARGET | {
    "config-features": FEATURES | {"kubernetes.podspec-nodeselector": "enabled"},
    "config-autoscaler": {"allow-zero-initial-scale": "true"},
}


@dataclass(frozen=True)
class Pair:
    source: Path
    target: Path
    registry: str
    processes: list

    @property
    def environment(self):
        return {
            "SOURCE_KUBECONFIG": str(self.source),
            "TARGET_KUBECONFIG": str(self.target),
            "TEST_REGISTRY": self.registry,
        }

    def check(self):
        """Raise if a program has ended."""
        for each in self.processes:
            each.check()


@contextmanager
def local_pair(folder=None):
    """Run both clusters, with their files in the folder or in a temporary one, and stop them on the way out."""
    with ExitStack() as stack:
        folder = Path(folder or stack.enter_context(tempfile.TemporaryDirectory(prefix="knops-"))).absolute()
        sides = []
        for name, settings in (("source", SOURCE), ("target", TARGET)):
            home = folder / name
            if (home / "tokens").exists():
                shutil.rmtree(home)  # An earlier run's.
            home.mkdir(mode=0o700, parents=True)
            processes = stack.enter_context(Processes(home))
            sides.append((processes, start_kubernetes(processes, folder / f"{name}.kubeconfig"), settings))
        for side in sides:
            start_knative(*side)
        address = stack.enter_context(registry.serve())
        pair = Pair(folder / "source.kubeconfig", folder / "target.kubeconfig", address, [side[0] for side in sides])
        # Written last and whole, so that its presence means that all is up.
        draft = folder / "env.draft"
        draft.write_text("".join(f"export {key}={shlex.quote(value)}\n" for key, value in pair.environment.items()))
        stack.callback(draft.replace(folder / "env").unlink, missing_ok=True)
        yield pair
