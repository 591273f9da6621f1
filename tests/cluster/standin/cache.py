"""The stand-in's view of the cluster: watched copies to read, and calls to write."""

import asyncio
import json
import logging
import ssl
from collections import defaultdict

import aiohttp
import yaml

from tests.cluster.api import VERSIONS, plural
from tests.cluster.crds import EVENTING_KINDS
from tests.cluster.settings import STAND_IN
from tests.cluster.standin.objects import REVISION_UID, ROUTE, SERVING, key_of

# Each kind's API, resource and label selector.
KINDS = {
    "Service": (f"/apis/{SERVING}", "services", ""),
    "Configuration": (f"/apis/{SERVING}", "configurations", ""),
    "Revision": (f"/apis/{SERVING}", "revisions", ""),
    "Route": (f"/apis/{SERVING}", "routes", ""),
    "CoreService": ("/api/v1", "services", ROUTE),
    "Deployment": ("/apis/apps/v1", "deployments", REVISION_UID),
    "Pod": ("/api/v1", "pods", REVISION_UID),
    "ConfigMap": ("/api/v1/namespaces/knative-serving", "configmaps", ""),
    **{
        kind: (f"/apis/{VERSIONS[kind]}", plural(kind), "")
        for kind in (*EVENTING_KINDS, "DomainMapping", "ClusterDomainClaim")
    },
}


class Refused(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


class Cache:
    def __init__(self, home):
        kubeconfig = yaml.safe_load((home / "controller.kubeconfig").read_text())
        self.session = aiohttp.ClientSession(
            kubeconfig["clusters"][0]["cluster"]["server"],
            headers={"Authorization": f"Bearer {kubeconfig['users'][0]['user']['token']}"},
            connector=aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=home / "ca.pem")),
            timeout=aiohttp.ClientTimeout(),
            read_bufsize=2**22,  # A watch event is one line.
        )
        self.objects = {kind: defaultdict(dict) for kind in KINDS}
        self.versions = dict.fromkeys(KINDS, 0)
        # Functions of one object, called with its old and its new state.
        self.listeners = defaultdict(list)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.session.close()

    def get(self, kind, namespace, name):
        return self.objects[kind][namespace].get(name)

    def list(self, kind, namespace):
        return list(self.objects[kind][namespace].values())

    def settings(self, name, namespace=None):
        """Unlike Knative, the stand-in lets a ConfigMap NAME.NAMESPACE add entries for one test's namespace."""
        found = (self.get("ConfigMap", "knative-serving", each) or {} for each in (name, f"{name}.{namespace}"))
        return {key: value for config_map in found for key, value in config_map.get("data", {}).items()}

    async def create(self, kind, obj, **query):
        return await self._write("POST", kind, obj["metadata"]["namespace"], "", obj, query=query)

    async def update(self, kind, obj):
        return await self._write("PUT", kind, *key_of(obj), obj)

    async def patch(self, kind, obj, patch):
        return await self._write("PATCH", kind, *key_of(obj), patch, "application/merge-patch+json")

    async def update_status(self, kind, obj):
        namespace, name = key_of(obj)
        patch = [
            {"op": "test", "path": "/metadata/uid", "value": obj["metadata"]["uid"]},
            {"op": "add", "path": "/status", "value": obj["status"]},
        ]
        return await self._write("PATCH", kind, namespace, f"{name}/status", patch, "application/json-patch+json")

    async def delete(self, kind, obj):
        await self._write("DELETE", kind, *key_of(obj), {})

    async def _write(self, method, kind, namespace, name, body, content_type="application/json", query=None):
        api, resource, _ = KINDS[kind]
        path = f"{api}/namespaces/{namespace}/{resource}/{name}".rstrip("/")
        headers = {"Content-Type": content_type}
        async with self.session.request(method, path, data=json.dumps(body), headers=headers, params=query) as reply:
            result = await reply.json()
        if reply.status >= 400:
            raise Refused(reply.status, result["message"])
        # Knowing our own writes before the watch reports them saves passes that could only end in a conflict.
        if method != "DELETE" and not query and _version(result) > self.versions[kind] and not self._lag(kind, result):
            self._store(kind, result)
        return result

    async def start(self):
        """Fill the cache. Returns the watches that keep it filled, which never end."""
        listings = [await self._list(kind) for kind in KINDS]
        for kind, listing in zip(KINDS, listings, strict=True):
            self._replace(kind, listing)
        return asyncio.gather(*map(self._follow, KINDS))

    async def _list(self, kind):
        api, resource, selector = KINDS[kind]
        while True:
            async with self.session.get(f"{api}/{resource}", params={"labelSelector": selector}) as reply:
                if reply.ok:
                    return await reply.json()
            await asyncio.sleep(0.2)

    def _replace(self, kind, listing):
        present = {key_of(obj) for obj in listing["items"]}
        for namespace in list(self.objects[kind]):
            for obj in self.list(kind, namespace):
                if key_of(obj) not in present:
                    self._remove(kind, obj)
        for obj in listing["items"]:
            self._store(kind, obj)
        self.versions[kind] = _version(listing)

    async def _follow(self, kind):
        api, resource, selector = KINDS[kind]
        while True:
            query = {"watch": "true", "labelSelector": selector, "resourceVersion": self.versions[kind]}
            try:
                async with self.session.get(f"{api}/{resource}", params=query) as reply:
                    async for line in reply.content:
                        event = json.loads(line)
                        if event.get("type", "ERROR") == "ERROR":
                            break
                        self.versions[kind] = _version(event["object"])
                        take = self._remove if event["type"] == "DELETED" else self._store
                        if lag := self._lag(kind, event["object"]):
                            asyncio.get_running_loop().call_later(lag, take, kind, event["object"])
                        else:
                            take(kind, event["object"])
                await asyncio.sleep(0.2)
                self._replace(kind, await self._list(kind))
            except aiohttp.ClientError as error:
                logging.info("watch of %s: %r", kind, error)
                await asyncio.sleep(1)

    def _lag(self, kind, obj):
        """The seconds by which a test has asked that this kind's watch be behind, as it can be in a busy cluster."""
        return float(self.settings(STAND_IN, obj["metadata"].get("namespace")).get(f"{kind}-lag", 0))

    def _store(self, kind, obj):
        old = self.get(kind, *key_of(obj))
        if not old or _version(old) < _version(obj):
            namespace, name = key_of(obj)
            self.objects[kind][namespace][name] = obj
            self._notify(kind, old, obj)

    def _remove(self, kind, obj):
        old = self.get(kind, *key_of(obj))
        if old and old["metadata"]["uid"] == obj["metadata"]["uid"]:
            namespace, name = key_of(obj)
            del self.objects[kind][namespace][name]
            self._notify(kind, old)

    def _notify(self, kind, *states):
        for state in filter(None, states):
            for listener in self.listeners[kind]:
                listener(state)


def _version(obj):
    return int(obj["metadata"]["resourceVersion"])
