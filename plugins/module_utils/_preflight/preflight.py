# SPDX-License-Identifier: GPL-3.0-or-later
"""Everything that can be known before the first write. Each check is one method, and run() lists them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from .._cluster import kinds
from .._cluster.errors import ApiError
from .._cluster.parallel import each
from .._errors import KnopsError
from .._model.bundle import Workload
from .._model.objects import Key, copied, key_of, uid
from .._plan import matching
from .._plan.compare import Defaults
from .._plan.decide import plan
from .._plan.objects import ObjectPlan
from .._plan.ownership import Conflict
from .._plan.plan import Order, Plan
from .._plan.settings import Settings
from .._source.wanted import Wanted
from .._validate.rules import findings
from . import dryrun, references, rights, surroundings
from .dryrun import Unfit
from .ledger import Ledger
from .rights import Right
from .target import Target


class Preflight:
    def __init__(self, target: Target, wanted: Wanted, settings: Settings, ledger: Ledger) -> None:
        self.target, self.wanted, self.settings, self.ledger = target, wanted, settings, ledger
        # Those that no check has stopped.
        self.workloads = {workload.key: workload for workload in wanted.bundle.workloads}
        self.backed_up = {key_of(obj): obj for obj in wanted.bundle.objects}
        self.defaults: dict[Key, Defaults] = defaultdict(Defaults)
        self.plans: dict[Key, Plan] = {}
        self.objects: dict[Key, ObjectPlan] = {}
        # For a Service that routes to another's Revisions, those others.
        self.lenders: dict[Key, list[Key]] = defaultdict(list)
        # Their dry run needs a namespace or ServiceAccount that we are about to create.
        self.deferred: set[Key] = set()
        self._untried: set[Key] = set()
        self._parks: set[str] = set()

    def run(self) -> None:
        self._check_content()
        self._read_target()
        self._refuse_self()
        self._check_namespaces()
        self.target.settle(list(self.workloads.values()), self.settings.wait_timeout)
        doubtful = [workload for workload in self.workloads.values() if not self._is_unchanged(workload)]
        if any(self.target.site(workload).route for workload in doubtful):
            self.settings = replace(self.settings, rollouts=self.target.rollouts())
        self._check_references(doubtful)
        self.check_with_target([workload for workload in doubtful if workload.key in self.workloads])
        self._check_borrowing()
        self._plan_objects()
        self._check_rights()

    def stop(self, workload: Workload, why: object) -> None:
        self.workloads.pop(workload.key, None)
        self.plans.pop(workload.key, None)
        if isinstance(why, Conflict) and self.settings.on_conflict == "skip":
            self.ledger.skip(workload, str(why).partition(". Set on_conflict")[0].partition(", or set on_conflict")[0])
            return
        self.ledger.fail(workload, why)
        if isinstance(why, Conflict) and self.settings.on_conflict == "fail":
            self.ledger.fatal.append(f"{workload.title}: {why}")

    @property
    def new_namespaces(self) -> list[str]:
        return sorted(self.target.absent & {key.namespace for key in self.workloads})

    @property
    def renames(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for key, planned in self.plans.items():
            found[key.namespace] |= planned.names
        return found

    def replan(self, workload: Workload) -> Plan:
        return plan(workload, self.target.site(workload), self.settings, self.defaults[workload.key])

    def check_deferred(self) -> None:
        """One Service of each namespace shows what is wrong for all. The others are tried as their turn comes."""
        late = sorted(self.deferred & self.workloads.keys(), key=lambda key: (self.plans[key].parks, key))
        self.deferred.clear()
        now = late if self.settings.max_failures is not None else list({key.namespace: key for key in late}.values())
        self._untried = set(late) - set(now)
        self.check_with_target([self.workloads[key] for key in now])

    def final_plan(self, workload: Workload) -> Plan:
        planned = self._dry_run(workload) if workload.key in self._untried else self.plans[workload.key]
        if isinstance(planned, KnopsError):
            raise planned
        return planned

    def _check_content(self) -> None:
        errors: dict[Key, list[str]] = defaultdict(list)
        for finding in findings(self.wanted.bundle, revisions_may_exist_at_target=True):
            (errors[finding.workload] if finding.severity == "error" else self.ledger.warnings).append(str(finding))
        for key, messages in errors.items():
            if workload := self.workloads.pop(key, None):
                self.ledger.close(workload, "failed", " ".join(messages), traffic=[])
            elif self.backed_up.pop(key, None):
                self.ledger.close_object(key, "failed", " ".join(messages))

    def _read_target(self) -> None:
        try:
            self.target.read(list(self.workloads.values()), self.settings.wait_timeout)
        except ApiError as error:
            namespaces = {key.namespace for key in self.workloads} if error.lacks_right else set()
            needed = [right for name in namespaces for right in rights.to_read(name) | rights.to_hold(name)]
            if lacking := rights.lacking(self.target.cluster, needed):
                raise KnopsError(f"{rights.message(self.target.cluster, lacking)} Nothing was written.") from None
            raise
        self.target.read_objects(list(self.backed_up.values()))

    def _refuse_self(self) -> None:
        for workload in self.workloads.values():
            if uid(self.target.site(workload).head(workload.kind)) in self.wanted.source_uids:
                raise KnopsError(
                    f"The source and the target are the same cluster, and {workload.title} would be migrated onto "
                    "itself: give the target another kubeconfig or context, or set namespace_map or name_map."
                )

    def _check_namespaces(self) -> None:
        for workload in list(self.workloads.values()):
            if workload.namespace in self.target.terminating:
                self.stop(workload, "its namespace is being deleted at the target. Run again once it is gone.")
        if self.new_namespaces and not self.settings.create_namespace:
            self.ledger.fatal.append(
                f"The target has no namespace {', '.join(self.new_namespaces)}. "
                "Create it, or set create_namespace to true."
            )

    def _is_unchanged(self, workload: Workload) -> bool:
        """Most runs change nothing, and that can be seen without asking the target any more."""
        try:
            self.plans[workload.key] = planned = self.replan(workload)
        except KnopsError:
            return False
        return planned.order is Order.NONE

    def _check_references(self, workloads: list[Workload]) -> None:
        needs = {workload.key: references.required(workload) - self.backed_up.keys() for workload in workloads}
        present = self.target.presence(key for keys in needs.values() for key in keys)
        self.ledger.unchecked += [
            f"whether {key} exists: we may not list them" for key, v in present.items() if v is None
        ]
        for workload in workloads:
            if missing := sorted(key for key in needs[workload.key] if present[key] is False):
                self.stop(workload, references.missing_message(missing))
            elif workload.namespace in self.target.absent or any(
                key in self.backed_up and key not in self.target.objects for key in references.account_of(workload)
            ):
                self.deferred.add(workload.key)

    def check_with_target(self, workloads: list[Workload]) -> None:
        """Dry runs, then the plans that they make final."""
        width = min(self.settings.concurrency, 16)
        for workload, planned in zip(workloads, each(self._dry_run, workloads, width), strict=True):
            if isinstance(planned, Unfit):
                self.ledger.fatal.append(str(planned))
            elif isinstance(planned, KnopsError):
                self.stop(workload, planned)
            else:
                self.plans[workload.key] = planned
        parking = {key.namespace: p for key, p in self.plans.items() if p.parks and key not in self.deferred}
        for namespace in parking.keys() - self._parks:
            self._parks.add(namespace)
            try:
                dryrun.parking(self.target.cluster, parking[namespace].head)
            except Unfit as error:
                self.ledger.fatal.append(str(error))

    def _dry_run(self, workload: Workload) -> Plan | KnopsError:
        cluster, site, defaults = self.target.cluster, self.target.site(workload), self.defaults[workload.key]
        try:
            if workload.namespace not in self.target.absent:
                matched = matching.match(workload, site, self.settings, defaults).found
                unknown = {revision.name for revision in workload.revisions} - matched.keys()
                first = self.plans.get(workload.key)
                try:
                    if workload.key not in self.deferred:
                        defaults.template = self._template(workload, starts_pods=bool(unknown))
                    if not first or first.order is not Order.PLAIN:
                        dryrun.defaults(cluster, workload, site, self.settings, defaults, unknown)
                except ApiError as error:
                    if not error.lacks_right:  # the check of the rights names it, with all others
                        raise
            return self.replan(workload)
        except KnopsError as error:
            return error

    def _template(self, workload: Workload, starts_pods: bool) -> dict[str, object] | None:
        try:
            return dryrun.head(self.target.cluster, workload, self.target.site(workload))
        except KnopsError as error:
            if not dryrun.is_full(error) or (starts_pods and self.settings.start_pods):
                raise
            self.ledger.unchecked.append(f"{workload.title}: its dry run, since the quota has no room for a pod")
            return None

    def _check_borrowing(self) -> None:
        borrowers = [workload for workload in self.workloads.values() if references.borrowed(workload)]
        if not borrowers:
            return
        owners = {(w.namespace, r.name): w for w in self.workloads.values() for r in w.revisions}
        release, renames = self.target.release(), self.renames
        for workload in borrowers:
            site, names = self.target.site(workload), references.borrowed(workload)
            lenders = [owners.get((workload.namespace, name)) for name in names]
            problems = (references.borrowing_problem(n, site, w, release) for n, w in zip(names, lenders, strict=True))
            if problem := next(filter(None, problems), ""):
                self.stop(workload, problem)
                continue
            self.lenders[workload.key] = [lender.key for lender in lenders if lender]
            if moved := {name: new for name, new in renames[workload.namespace].items() if name in names}:
                self.workloads[workload.key] = following = replace(workload, manifest=copied(workload.manifest))
                matching.follow(following.manifest, moved)
                self.check_with_target([following])

    def _plan_objects(self) -> None:
        workloads = list(self.workloads.values())
        wanted = list(self.backed_up.values())
        self.objects = surroundings.plan_all(self.target, wanted, workloads, self.renames, self.settings, self.ledger)
        if not self.ledger.fatal:
            self.stop_dependents()

    def stop_dependents(self) -> None:
        everything = {key_of(obj): obj for obj in self.wanted.bundle.objects}
        for workload in list(self.workloads.values()):
            if failed := [k for k in references.for_pods(workload, everything) if self.ledger.outcome(k) == "failed"]:
                self.stop(workload, f"it needs {failed[0]}, which cannot be restored.")

    def _check_rights(self) -> None:
        needed = surroundings.rights_of(self.target, self.objects).union(*map(rights.of_plan, self.plans.values()))
        if self.new_namespaces and self.settings.create_namespace:
            needed.add(Right("", "create", kinds.NAMESPACE))
        if lacking := rights.lacking(self.target.cluster, needed):
            self.ledger.fatal.append(rights.message(self.target.cluster, lacking))
