"""A playbook that was written for release 1.0.0 keeps working. Never edit released.yaml to make these pass."""

import copy

from tests.interface import describe, results
from tests.interface.compare import RELEASED, breaks
from tests.shop import Shop
from tests.support import histories, modules
from tests.support.knative import LATEST, to

RESULTS = {part: keys for part, keys in RELEASED.items() if part.startswith("results of ")}
DECLARED = {part: entries for part, entries in RELEASED.items() if part not in RESULTS}
DEFAULT_KINDS = {"ConfigMap", "ServiceAccount"}


def test_nothing_that_was_declared_is_lost():
    released, now = copy.deepcopy(DECLARED), describe.interface()
    # On these, what an unset include means depends on the source, so the last test pins it by its effect.
    for module in ("kn_import", "kn_verify"):
        if "default" not in now[f"options of {module}"]["include"]:
            del released[f"options of {module}"]["include"]["default"]

    assert breaks(released, now) == []


def test_the_modules_return_every_key_that_they_did(source, target, namespace, tmp_path):
    assert breaks(RESULTS, results.returned(source, target, namespace, tmp_path)) == []


def released_rules(side):
    rights = RELEASED[f"rights of the Role knops-{side} in rbac/{side}.yaml"].values()
    return [{"apiGroups": [each["group"]], "resources": [each["resource"]], "verbs": each["verbs"]} for each in rights]


def test_the_released_roles_still_let_a_tenant_migrate_and_resync(source, target, namespace, tenant):
    histories.generated_split(source, namespace, "app")
    options = {
        "source": {"kubeconfig": tenant(source, namespace, released_rules("export"))},
        "kubeconfig": tenant(target, namespace, released_rules("import")),
        "namespaces": [namespace],
        "verify": True,
    }

    assert modules.succeed("kn_import", **options)["summary"]["created"] == 1
    source.deploy(namespace, "app", "dev.local/app:4", traffic=[to(LATEST, 60), to("app-00002", 40)])
    assert modules.succeed("kn_import", **options)["summary"]["updated"] == 1
    assert target.snapshot(namespace, "app").split == source.snapshot(namespace, "app").split


def test_unset_include_takes_two_kinds_from_a_cluster_and_all_from_a_file(source, target, namespace, tmp_path):
    Shop(namespace).open(source)
    backup = tmp_path / "backup.yaml"
    reading = {"kubeconfig": source.kubeconfig, "namespaces": [namespace]}
    modules.succeed("kn_export", **reading, dest=backup, include=["all"], plaintext_secrets=True)
    live = {"source": {"kubeconfig": source.kubeconfig}, "namespaces": [namespace]}

    def planned(**options):
        # Without its Secret one Service is refused, and the plan of the rest is still returned.
        result = modules.attempt("kn_import", check_mode=True, kubeconfig=target.kubeconfig, **options)
        return {entry["kind"] for entry in result["objects"]} - {"Namespace"}

    def missed(**options):
        result = modules.succeed("kn_verify", strict=False, kubeconfig=target.kubeconfig, **options)
        return {entry["kind"] for entry in result["differences"]} - {"Service"}

    assert planned(**live) == missed(**live) == DEFAULT_KINDS
    assert planned(src=backup) == missed(src=backup) >= DEFAULT_KINDS | {"Secret", "DomainMapping", "Trigger"}
