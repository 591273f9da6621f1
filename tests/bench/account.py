# SPDX-License-Identifier: GPL-3.0-or-later
"""The part that shows what it costs to account for every object, with many kinds and many namespaces."""

from tests.bench import frozen
from tests.bench.report import say
from tests.cluster import crds
from tests.cluster.api import plural
from tests.support import modules
from tests.support.knative import side_by_side
from tests.support.proxy import Proxy

KINDS, NAMESPACES, VERSION = 150, 100, "bench.example/v1"


def account(bench):
    kinds, namespaces = [f"Thing{n}" for n in range(KINDS)], [f"team-{n}" for n in range(NAMESPACES)]
    say(f"defining {KINDS} kinds and {NAMESPACES} namespaces")
    (bench.folder / "account").mkdir()
    with frozen.frozen_cluster(bench.folder / "account") as cluster:
        definitions = [crds.definition(kind, VERSION) for kind in kinds]
        for definition in definitions:
            cluster.create(definition)
        for definition in definitions:
            cluster.wait("CustomResourceDefinition", None, definition["metadata"]["name"], crds.established)

        def fill(number):
            namespace = namespaces[number]
            cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
            cluster.create({"apiVersion": VERSION, "kind": kinds[number], "metadata": {"name": "left"}}, namespace)

        side_by_side(fill, range(NAMESPACES))
        with Proxy(cluster.kubeconfig, bench.folder) as link:
            bundle = modules.succeed("kn_export", kubeconfig=link.kubeconfig, namespaces=namespaces)["bundle"]
    resources = set(map(plural, kinds))
    lists = sum(request.path.rpartition("/")[2] in resources for request in link.requests)
    bench.report.expect("objects that were named", len(bundle["coverage"]["notCopied"]), NAMESPACES)
    bench.report.fact(f"requests in all, for {KINDS} kinds in {NAMESPACES} namespaces", len(link.requests))
    # One list of names for each kind, and one more where a kind has an object to look at.
    bench.report.expect(f"lists of those kinds, of {KINDS * NAMESPACES:,} pairs", lists, KINDS + NAMESPACES)
