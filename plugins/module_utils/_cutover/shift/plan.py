# SPDX-License-Identifier: GPL-3.0-or-later
"""Plans what a shift does to one Service: its way to the target, its forwarders and its steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import urlsplit

from ..._backup import shifted
from ..._core import caddy_image, names
from ..._core.bundle import Workload
from ..._core.errors import KnopsError
from ..._core.lists import some
from ..._core.objects import Key, Object, dig, generation_label, is_ready, key_of, label, uid
from ..._core.parts import ServiceParts, private_addresses
from ..._core.problem import Effect, Problem
from ..._core.traffic import resolve
from ..._restore.checks.plan import RequestCheck
from ..._restore.services.plan.starts import Start, of_waking
from ..reverting import refuse_reverted
from . import forwarder, refusals
from .caddy import Forwarding
from .forwarder import Forwarders
from .sites import Address, OwnRevision, Site
from .tally import Sides
from .verdict import Limits

# For how long the source is measured before a step to 100 percent that follows no other in the same run.
_LEAD_IN_SECONDS = 20


@dataclass(frozen=True)
class Options:
    """The way back needs only the last of these."""

    public: Address | None = None
    private: Address | None = None
    image: str = ""
    watch_seconds: int = 0
    limits: Limits = field(default_factory=Limits)
    allows_plaintext: bool = False
    wait_timeout: int = 0

    @classmethod
    def from_params(cls, params: Object) -> Options:
        if not 0 <= params["max_error_percent"] <= 100:
            raise KnopsError(f"max_error_percent is {params['max_error_percent']}", "set it to a number from 0 to 100")
        for name, least in (("watch_seconds", 0), ("max_slowdown", 1), ("wait_timeout", 1)):
            if not params[name] >= least:
                raise KnopsError(f"{name} is {params[name]}", f"set it to {least} or more")
        ways = ("forward_to", "forward_private_to")
        public, private = (Address.of(params[name], name) if params.get(name) else None for name in ways)
        image = params["forwarder_image"] or caddy_image.OFFICIAL
        limits = Limits(params["max_error_percent"], params["max_slowdown"])
        watch_seconds, allows_plaintext = params["watch_seconds"], params["plaintext_forwarding"]
        return cls(public, private, image, watch_seconds, limits, allows_plaintext, params["wait_timeout"])


def read_steps(given: Sequence[object]) -> tuple[int, ...]:
    texts = [str(step).strip() for step in given]
    steps = [int(text) for text in texts if text.isdecimal()]
    if not steps or len(steps) < len(texts) or steps != sorted(set(steps)) or steps[0] < 1 or steps[-1] > 100:
        raise KnopsError("Cannot read steps", "write rising percentages from 1 to 100, such as 10,50,100")
    return tuple(steps)


class Stage(NamedTuple):
    """One watch: the target's share, and the weight of the forwarder that has the requests meanwhile."""

    percent: int
    weight: int | None
    seconds: int
    # It keeps the share as it is, and only measures the source.
    is_lead_in: bool = False
    # The next stage sends more than half of the requests to the target.
    is_before_most: bool = False


@dataclass(frozen=True)
class Shift:
    # As the source has them, forwarders and all.
    parts: ServiceParts
    # The shares that were asked for, rising. The Service ends at the last one, which is 0 for the way back.
    shares: tuple[int, ...]
    options: Options
    checks: Sequence[RequestCheck] = ()
    # None where a share shrinks, and until the way to the target is planned.
    forwarders: Forwarders | None = None
    warnings: list[str] = field(default_factory=list)
    # What the user has yet to do, once all requests are forwarded.
    remaining: list[str] = field(default_factory=list)

    @property
    def service(self) -> Object:
        return self.parts.service or {}

    @property
    def key(self) -> Key:
        return key_of(self.service)

    @property
    def percent(self) -> int:
        return self.shares[-1]

    @property
    def steps(self) -> list[int]:
        """The shares that it has yet to take, each with its watch."""
        ahead = [share for share in self.shares if share > shifted.watched_percent(self.service)]
        return ahead or ([self.percent] if self.has_new_way else [])

    def stages(self, reaches_source: bool = True) -> list[Stage]:
        """Returns the watches of its steps. Once all requests have moved, the source is no longer a yardstick."""
        passed, seconds, steps = shifted.watched_percent(self.service), self.options.watch_seconds, self.steps
        if not (reaches_source and seconds and passed < 100):
            return [Stage(percent, None, seconds) for percent in steps]
        # Up to half, one forwarder serves each step: it gets twice the share, and halves it.
        stages = [Stage(percent, max(50, percent), seconds) for percent in steps]
        if steps == [100]:
            stages.insert(0, Stage(passed, passed, min(seconds, _LEAD_IN_SECONDS), is_lead_in=True))
        return [stage._replace(is_before_most=then.percent > 50) for stage, then in pairwise(stages)] + stages[-1:]

    @property
    def changes(self) -> list[str]:
        if self.steps:
            return [
                f"forward {step}% of its requests, and watch for {self.options.watch_seconds} s" for step in self.steps
            ]
        return [f"forward {self.percent}% of its requests, and no more"] if self.is_write else []

    @property
    def facts(self) -> list[object]:
        """Its part of the plan's ID."""
        how = repr(self.options) if self.percent else None
        return [uid(self.service), self.service["spec"], self.steps, self.percent, how]

    @property
    def in_use(self) -> str:
        """The forwarder that has the share now."""
        return next((target["revisionName"] for target in shifted.forwarded(self.service)), "")

    @property
    def has_new_way(self) -> bool:
        """Says whether requests are to take a way that has not been watched."""
        if not self.forwarders:
            return False
        return self.in_use not in self.parts.revisions or shifted.watched_way(self.service) != self.forwarders.way

    @cached_property
    def resting(self) -> list[str]:
        """The names that its forwarder may have at the end."""
        return [key_of(obj).name for obj in self.forwarders.revisions(None)] if self.forwarders else [self.in_use]

    @property
    def needs_forwarder(self) -> bool:
        return bool(self.steps) or self.in_use not in self.resting

    def tags(self, percent: int) -> list[str]:
        sites = self.forwarders.forwarding.sites if self.forwarders and percent == 100 else []
        return [site.tag for site in sites if site.tag]

    @property
    def result(self) -> Object:
        """The Service as it will be if all goes well."""
        if not self.is_write:
            return self.service
        name = (self.in_use if self.in_use in self.resting else self.resting[0]) if self.percent else ""
        return shifted.with_share(self.service, name, self.percent, self.tags(self.percent), self.percent)

    @property
    def is_write(self) -> bool:
        present = {name for name in self.parts.revisions if shifted.is_forwarder(name)}
        if not self.percent:
            return bool(present) or shifted.is_touched(self.service)
        if self.needs_forwarder or self.percent != shifted.percent(self.service) or present != {self.in_use}:
            return True
        # A run that was killed may have left it with a pod.
        notes = self.parts.revisions[self.in_use]["metadata"]["annotations"]
        return not forwarder.scale(is_watched=False).items() <= notes.items()

    @property
    def needs_target(self) -> bool:
        """The way back must work while the target is down."""
        return self.percent > 0 and self.percent >= shifted.watched_percent(self.service)

    @property
    def starts(self) -> list[Start]:
        """A forwarder starts while the one before it serves, and a comparison wakes the source's Revisions."""
        if not (self.forwarders and self.needs_forwarder):
            return []
        weight = next((stage.weight for stage in self.stages()), None)
        first = self.forwarders.revisions(weight)[0]
        if weight is not None:
            return [Start(key_of(first).name, first["spec"], pods=2), *of_waking(self.forwarders.own, self.parts)]
        if self.in_use in self.resting and self.in_use in self.parts.revisions:
            return list(of_waking([self.in_use], self.parts))
        return [Start(key_of(first).name, first["spec"])]


@dataclass(frozen=True)
class Step:
    """What both sides answered while one share was watched."""

    percent: int
    is_compared: bool
    # False where the share stayed as it was, and requests were only counted.
    is_taken: bool
    seconds: int = 0
    sides: Sides = field(default_factory=Sides)
    # How many requests the source has answered for the target.
    shielded: int = 0
    # Our own requests, where there were too few callers.
    asked: Sides | None = None
    has_passed: bool = False
    # A difference that was left unproved.
    doubt: str = ""

    def as_result(self) -> Object:
        return {
            "percent": self.percent,
            "seconds": self.seconds,
            "passed": self.has_passed,
            "target": self.sides.target.as_result(),
            "source": self.sides.source.as_result() if self.is_compared else None,
            "shielded": self.shielded,
            "asked": self.asked and {"target": self.asked.target.as_result(), "source": self.asked.source.as_result()},
        }


@dataclass
class Shifted:
    """What became of one Service."""

    after: Object
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # When its Route let go of the last forwarder, by the monotonic clock.
    let_go_at: float = 0.0


def problems(shift: Shift) -> Iterator[Problem]:
    """Says what the source alone shows to be in the way of a share."""
    key = shift.key
    if not shift.needs_target:
        return
    if "" in private_addresses(shift.service) and not shift.options.private:
        cause = f"{key.title}: it is cluster-local, and is not shifted"
        yield Problem("not-shifted", Effect.SKIPS, cause, "Set forward_private_to to shift it too", key)
        return
    try:
        refuse_reverted(shift.service)
    except KnopsError as error:
        yield Problem.of("would-be-reverted", error.about(key.title), Effect.FAILS, key)
    if not shift.parts.latest_ready:
        cause = f"{key.title}: none of its Revisions is Ready at the source"
        yield Problem("cannot-forward", Effect.FAILS, cause, "Mend it, or exclude it", key)


def expected(service: Object, workload: Workload, domain: str | None) -> ServiceParts:
    """Returns what an import will make of a Service, as far as its addresses go. domain is None where it is unknown."""
    if label(workload.manifest, names.VISIBILITY) or (domain is None and "" in private_addresses(service)):
        domain = "svc.cluster.local"
    host = f"{workload.name}.{workload.namespace}.{domain or 'target.invalid'}"
    tags = [{"tag": t["tag"], "url": f"http://{t['tag']}-{host}"} for t in workload.traffic if t["tag"]]
    status = {"url": f"http://{host}", "traffic": tags}
    return ServiceParts(workload.manifest | {"status": status})


def forwarding(
    shift: Shift,
    new: ServiceParts,
    mappings: Sequence[Object],
    accounts: Sequence[Object],
    sets_user: bool,
    is_coming: bool,
) -> Shift:
    """Returns the shift with its way to new, the Service at the target. mappings and accounts are the source's."""
    parts, options, service = shift.parts, shift.options, shift.service
    is_private, split = "" in private_addresses(service), own_split(service)
    if not new.service or not (is_coming or is_ready(new.service)):
        raise KnopsError("it is not Ready at the target", "Import it first, as cutover.yml does")
    if shifted.forwarded(new.service):
        raise KnopsError("the target forwards it too, which could make a loop", "Shift it to 0 there first")

    # The status may still have a tag that the split has just lost.
    old_urls = {tag: url for tag, url in _urls(service).items() if tag in ("", *(t["tag"] for t in split))}
    new_urls = _urls(new.service)
    sites, warnings, remaining = [], [], []
    for tag, url in old_urls.items():
        # A caller can name any host of the forwarder in a header, so one that is public serves nothing private.
        is_public = all(tag not in private_addresses(obj) for obj in (service, new.service))
        if tag not in new_urls or not (is_private or is_public):
            if not tag:
                raise KnopsError("it is public at the source, and not at the target", "Give it a domain there")
            warnings.append(f"its tag {tag} stays at the source, as it is cluster-local or not at the target")
            continue
        old_host, local = urlsplit(url).hostname or "", _local_hosts(service, tag)
        mapped = [obj for obj in mappings if dig(obj, "spec", "ref", "name") == local[0].split(".")[0]]
        domains = [key_of(obj).name for obj in mapped]
        hosts, own = (old_host, *sorted({*local, *domains} - {old_host})), _own_revisions(split, tag, parts)
        if is_private and options.private:
            via, new_host = options.private, _local_hosts(new.service, tag)[-1]
            # No certificate is for an address, and Knative's own for a cluster-local name is chosen by that name.
            site = Site(hosts, new_host, via, new_host if via.ip else via.host, own, tag)
        else:
            there = Address.of(new_urls[tag], "its URL at the target")
            site = Site(hosts, there.host, options.public or there, there.host, own, tag)
        # Whether a copy that is yet to be made has an https:// URL is not known.
        is_encrypted = site.via.tls or (is_coming and not is_private and not options.public)
        if not (is_encrypted or options.allows_plaintext) and (secure := refusals.https_hosts(url, mapped)):
            raise refusals.ClearText(f"callers reach {some(secure)} by HTTPS")
        if site.via.host in hosts:
            raise KnopsError(
                f"{site.via.host} is also its name at the source, so requests would go round in a loop",
                "Set forward_to to the address of the target's ingress",
            )
        sites.append(site)
        moving = domains + ([old_host] if old_host == site.new_host and not is_private else [])
        where = options.public.host if options.public else "the target's public ingress"
        remaining += [f"Point the DNS name {name} at {where}." for name in moving]
        if not is_private and old_host != site.new_host:
            remaining.append(f"Tell the callers of {old_host} to use {site.new_host}.")

    in_split = {parts.latest_ready, *(target["revision"] for target in split)}
    serving = sorted((obj for name, obj in parts.revisions.items() if name in in_split), key=_age)
    used = {obj["spec"].get("serviceAccountName") or "default" for obj in serving}
    owner, is_h2c = parts.configuration or {}, any(map(forwarder.is_h2c, serving))
    way = Forwarding(shift.key.namespace, uid(owner), sites, is_h2c, options.allows_plaintext)
    own_accounts = [obj for obj in accounts if key_of(obj).name in used]
    forwarders = Forwarders(way, owner, serving, own_accounts, options.image, sets_user)
    return replace(shift, forwarders=forwarders, warnings=warnings, remaining=remaining)


def own_split(service: Object) -> list[Object]:
    """Returns the split that the source would serve without a forwarder."""
    return resolve(shifted.own_traffic(service), dig(service, "status", "latestReadyRevisionName") or "")


def _own_revisions(split: list[Object], tag: str, parts: ServiceParts) -> tuple[OwnRevision, ...]:
    shares = [(t["revision"], 100 if tag else t["percent"]) for t in split if not tag or t["tag"] == tag]
    return tuple(
        OwnRevision(name, percent, name in parts.revisions and forwarder.is_h2c(parts.revisions[name]))
        for name, percent in shares
        if percent
    )


def _age(revision: Object) -> int:
    return generation_label(revision) or 0


def _urls(service: Object) -> dict[str, str]:
    tagged = {t["tag"]: t["url"] for t in dig(service, "status", "traffic") or [] if t.get("tag") and t.get("url")}
    return {"": dig(service, "status", "url") or "", **dict(sorted(tagged.items()))}


def _local_hosts(service: Object, tag: str) -> list[str]:
    """The three spellings of a cluster-local name, shortest first."""
    key, urls = key_of(service), _urls(service)
    plain, name = (urls[of].partition("://")[2].partition(".")[0] for of in ("", tag))
    # Where the cluster's domain-template hides the name, Knative's default for a tag is the best guess.
    if plain != key.name:
        name = f"{tag}-{key.name}" if tag else key.name
    address = urlsplit(dig(service, "status", "address", "url") or "").hostname or ""
    domain = address.partition(".svc.")[2] or "cluster.local"
    return [f"{name}.{key.namespace}{end}" for end in ("", ".svc", f".svc.{domain}")]


def has_seen(service: Object | None, written: Object) -> bool:
    """Whether Knative has come to this write. Until then, it may still pass an earlier one on to the Route."""
    return bool((dig(service, "status", "observedGeneration") or 0) >= written["metadata"]["generation"])


def takes_split(route: Object | None, service: Object) -> bool:
    """Whether the Route forwards what the Service says."""
    return is_ready(route) and resolve(shifted.forwarded(route), "") == resolve(shifted.forwarded(service), "")
