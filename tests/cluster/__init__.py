"""Two local Kubernetes control planes with a stand-in for Knative. See docs/contributing.md."""

from tests.cluster.pair import Pair, local_pair

__all__ = ["Pair", "local_pair"]
