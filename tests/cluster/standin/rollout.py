"""The gradual move of traffic to a new latest Revision."""

import re
import time

from tests.cluster.standin.objects import ROLLOUT_DURATION, annotations

UNITS = {"h": 3600, "m": 60, "s": 1}


def seconds(duration):
    """The length of a duration such as "1m30s", or None if it is not one."""
    if not re.fullmatch(r"0|(\d+[hms])+", duration):
        return None
    return sum(int(count) * UNITS[unit] for count, unit in re.findall(r"(\d+)([hms])", duration))


def duration_of(route, network_settings):
    own = next((annotations(route)[key] for key in ROLLOUT_DURATION if annotations(route).get(key)), "0")
    return seconds(own) or int(network_settings.get("rollout-duration", 0))


class Rollout:
    """One Route's moves. Only a target that followed the latest Revision before, too, moves by steps."""

    def __init__(self):
        # (tag, Configuration): (Revision before, Revision now, time of the change)
        self._moves = {}

    def step(self, targets, duration):
        """The targets as they are served now."""
        before, self._moves = self._moves, {}
        served = []
        for target in targets:
            old, share = None, target["percent"]
            if target["latestRevision"] and share:
                key = target.get("tag"), target["configurationName"]
                old, new, since = before.get(key, (None, target["revisionName"], 0))
                if new != target["revisionName"]:
                    old, new, since = new, target["revisionName"], time.monotonic()
                elapsed = int(time.monotonic() - since)
                if old and elapsed < duration:
                    share = max(1, share * elapsed // duration)
                self._moves[key] = old if share < target["percent"] else None, new, since
            if share < target["percent"]:
                served.append(target | {"revisionName": old, "percent": target["percent"] - share})
            served.append(target | {"percent": share})
        return served
