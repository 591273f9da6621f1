"""The loop that all controllers share: one pass at a time for each object, again on change or failure."""

import asyncio
import logging
from collections import defaultdict

import aiohttp

from tests.cluster.standin.cache import Refused
from tests.cluster.standin.conditions import Conditions
from tests.cluster.standin.objects import clone, controller_of, key_of


class Retry(Exception):
    """The pass cannot go on. Its status is written, and it is tried again later."""


class Controller:
    kind = ""
    # The conditions that Ready sums up.
    parts = ()
    # Kinds whose changes wake the object that controls them.
    children = ()
    # Kinds whose changes wake the objects that looked them up with track().
    tracked = ()

    def __init__(self, cache):
        self.cache = cache
        self._due = set()
        self._running = {}
        self._timers = {}
        self._failures = defaultdict(int)
        self._interested = defaultdict(set)
        self._slots = asyncio.Semaphore(4)
        cache.listeners[self.kind].append(lambda obj: self.wake(key_of(obj)))
        for kind in self.children:
            cache.listeners[kind].append(self._wake_owner)
        for kind in self.tracked:
            cache.listeners[kind].append(self._wake_interested)

    async def reconcile(self, obj, conditions):
        """Act on a private copy of the object, and edit its status."""
        raise NotImplementedError

    def track(self, obj, kind, name, namespace=None):
        namespace = obj["metadata"]["namespace"] if namespace is None else namespace
        self._interested[kind, namespace, name].add(key_of(obj))
        return self.cache.get(kind, namespace, name)

    def wake(self, key):
        self._due.add(key)
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._work(key))

    def wake_after(self, key, seconds):
        if key in self._timers:
            self._timers[key].cancel()
        self._timers[key] = asyncio.get_running_loop().call_later(seconds, self.wake, key)

    async def process(self, cached):
        if "deletionTimestamp" in cached["metadata"]:
            return
        obj = clone(cached)
        conditions = Conditions(obj, self.parts)
        try:
            await self.reconcile(obj, conditions)
        finally:
            # Also after a failure, so a current observedGeneration does not mean that the pass went through.
            conditions.finish()
            if obj["status"] != cached.get("status"):
                await self.cache.update_status(self.kind, obj)

    def _wake_owner(self, child):
        owner = controller_of(child)
        if owner.get("kind") == self.kind:
            self.wake((child["metadata"]["namespace"], owner["name"]))

    def _wake_interested(self, obj):
        for key in self._interested.pop((obj["kind"], *key_of(obj)), ()):
            self.wake(key)

    async def _work(self, key):
        while key in self._due:
            async with self._slots:
                self._due.discard(key)
                await self._attempt(key)
        del self._running[key]

    async def _attempt(self, key):
        try:
            if obj := self.cache.get(self.kind, *key):
                await self.process(obj)
            self._failures.pop(key, None)
            return
        except (Retry, Refused, aiohttp.ClientError) as error:
            logging.info("%s %s/%s: %s", type(self).__name__, *key, error)
        except Exception:
            logging.exception("Bug in the stand-in, at %s %s/%s", self.kind, *key)
        self._failures[key] += 1
        self.wake_after(key, 0.02 * 2 ** min(self._failures[key], 12))
