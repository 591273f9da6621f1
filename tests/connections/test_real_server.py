# SPDX-License-Identifier: GPL-3.0-or-later
"""What only a real API server can confirm."""

import pytest
from ansible_collections.knops.knative.plugins.module_utils._cluster.client import Cluster
from ansible_collections.knops.knative.plugins.module_utils._cluster.errors import ApiError, if_allowed
from ansible_collections.knops.knative.plugins.module_utils._kinds import api


def test_only_the_very_object_is_deleted(source, namespace):
    with Cluster({"kubeconfig": str(source.kubeconfig)}, "source") as cluster:
        meta = cluster.create(api.CONFIG_MAP, {"metadata": {"namespace": namespace, "name": "a"}})["metadata"]
        where = api.CONFIG_MAP, namespace, "a"
        for other in ({"uid": "other"}, {"uid": meta["uid"], "resource_version": "1"}):
            with pytest.raises(ApiError) as error:
                cluster.delete(*where, **other)
            assert error.value.status == 409
        cluster.delete(*where, uid=meta["uid"], dry_run=True)
        assert cluster.get(*where)

        for _ in range(2):
            cluster.delete(*where, uid=meta["uid"], resource_version=meta["resourceVersion"])
            assert cluster.get(*where) is None


def test_the_servers_own_refusals_are_recognised(source, namespace):
    with Cluster({"kubeconfig": str(source.kubeconfig), "impersonate_user": "nobody"}, "source") as cluster:
        assert if_allowed(lambda: cluster.listing(api.SERVICE, "")) is None
        assert if_allowed(lambda: cluster.listing(api.CONFIG_MAP, namespace)) is None

        reply = cluster.through_proxy(namespace, "cart", 80, "GET", "/", {})

    assert (reply.status, reply.from_api_server) == (403, True)
