"""Watch a namespace's Routes, and keep every split and address that they show."""

import json
import threading
from collections import defaultdict

from tests.cluster.api import path_of, until
from tests.support.knative import split, urls


class Recorder:
    """Use as a context manager. The namespace need not exist yet. What was recorded can be read afterwards, too."""

    def __init__(self, cluster, namespace):
        self._cluster, self._namespace = cluster, namespace
        self._splits, self._urls = defaultdict(list), defaultdict(set)
        self._versions = {}
        self._stopping = False
        self._failure = None
        self._stream = None
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self):
        listing = self._cluster.call("GET", path_of("Route", self._namespace))
        for route in listing["items"]:
            self._note(route)
        self._version = listing["metadata"]["resourceVersion"]
        self._open()
        self._thread.start()
        return self

    def __exit__(self, *_):
        try:
            self._catch_up()
        finally:
            self._stopping = True
            self._stream.shutdown()

    def splits(self, name):
        """Each split in turn, in the form of knative.split(). An empty one after the first means "unrouted"."""
        self._catch_up(name)
        return list(self._splits[name])

    def urls(self, name):
        """Every (tag, URL) that the Route has shown."""
        self._catch_up(name)
        return set(self._urls[name])

    def _catch_up(self, name=None):
        if not self._stopping:
            routes = [self._cluster.get("Route", self._namespace, name)] if name else None
            for route in filter(None, routes or self._cluster.list("Route", self._namespace)):
                meta = route["metadata"]
                until(
                    lambda m=meta: self._failure or self._versions.get(m["name"], 0) >= int(m["resourceVersion"]),
                    "the watch of Routes",
                )
        assert not self._failure, f"The record has a gap: {self._failure}"

    def _note(self, route, deleted=False):
        name = route["metadata"]["name"]
        shown, history = [] if deleted else split(route), self._splits[name]
        if shown != (history[-1] if history else []):
            history.append(shown)
        self._urls[name].update(urls(route).items())
        self._version = route["metadata"]["resourceVersion"]
        self._versions[name] = int(self._version)

    def _open(self):
        url = f"{path_of('Route', self._namespace)}?watch=true&timeoutSeconds=3600&resourceVersion={self._version}"
        self._stream = self._cluster.send("GET", url, stream=True)

    def _follow(self):
        try:
            while not self._stopping:
                for line in self._stream:
                    event = json.loads(line)
                    assert event.get("type", "ERROR") != "ERROR", event
                    self._note(event["object"], deleted=event["type"] == "DELETED")
                if not self._stopping:
                    self._open()
        except Exception as error:
            if not self._stopping:
                self._failure = repr(error)
        finally:
            self._stream.close()
