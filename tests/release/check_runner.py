# SPDX-License-Identifier: GPL-3.0-or-later
"""The job templates of awx/definitions.yml under ansible-runner, given what AWX would give them."""

import base64
import itertools
from pathlib import Path

import ansible_runner
import jinja2
import pytest
import yaml

from tests.playbooks.clusters import EVERYTHING, deploy_cart
from tests.playbooks.definitions import AWX, TEMPLATES
from tests.playbooks.running import ROOT, environment, run
from tests.support.judge import assert_restored
from tests.support.knative import LATEST, to
from tests.support.tenant import current

(WORKFLOW,) = AWX["knative_awx_workflows"]


class Unsafe(yaml.SafeDumper):
    """AWX marks every string of a job's variables so."""


Unsafe.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))


@pytest.fixture
def launch(tmp_path):
    numbers = itertools.count()

    def job(template, *, kubeconfigs=(), env=None, flags="", hosts=None, refusal=None, **answers):
        folder = tmp_path / f"job-{next(numbers)}"
        (folder / "env").mkdir(parents=True)
        survey = TEMPLATES[template]["survey"]
        variables = {
            q["variable"]: q["default"].split() if q["type"] == "multiselect" else q["default"] for q in survey
        }
        variables |= answers
        for name, value in TEMPLATES[template].get("variables", {}).items():
            variables.setdefault(name, jinja2.Template(value).render(AWX) if isinstance(value, str) else value)
        for name, kubeconfig in zip(TEMPLATES[template]["credentials"], kubeconfigs, strict=False):
            variables |= inject(name, Path(kubeconfig).read_text(), folder / "env" / name.replace(" ", "-"))
        (folder / "env/extravars").write_text(yaml.dump(variables, Dumper=Unsafe))
        done = ansible_runner.run(
            private_data_dir=str(folder),
            project_dir=str(ROOT),
            playbook=TEMPLATES[template]["playbook"],
            inventory={"all": {"hosts": {"localhost": {}}}} if hosts is None else {"regions": {"hosts": hosts}},
            envvars=environment(folder, **env or {}),
            cmdline=flags,
            quiet=True,
        )
        with done.stdout as stdout:
            output = stdout.read()
        assert done.status == ("failed" if refusal else "successful"), output
        assert not refusal or refusal in output
        assert "are not used" not in output
        assert list(folder.glob("tmp/knative-*")) == []
        (stats,) = [event["event_data"] for event in done.events if event["event"] == "playbook_on_stats"]
        return stats["artifact_data"], bool(stats["changed"])

    return job


def inject(credential_type, kubeconfig, file):
    (injectors,) = [
        each["injectors"] for each in AWX["knative_awx_credential_types"] if each["name"] == credential_type
    ]
    names = {"kubeconfig": kubeconfig, "tower": {"filename": str(file)}}
    file.write_text(jinja2.Template(injectors["file"]["template"]).render(names))
    return {name: jinja2.Template(value).render(names) for name, value in injectors["extra_vars"].items()}


def built_in_credential(kubeconfig, authority):
    cluster = current(kubeconfig, "cluster")
    env = {"K8S_AUTH_HOST": cluster["server"], "K8S_AUTH_API_KEY": current(kubeconfig, "user")["token"]}
    if "certificate-authority-data" in cluster:
        authority.write_bytes(base64.b64decode(cluster["certificate-authority-data"]))
    elif "certificate-authority" in cluster:
        authority = cluster["certificate-authority"]
    else:
        return env | {"K8S_AUTH_VERIFY_SSL": "False"}
    return env | {"K8S_AUTH_VERIFY_SSL": "True", "K8S_AUTH_SSL_CA_CERT": authority}


def test_the_workflow(launch, source, target, namespace, new_namespace, tenant):
    deploy_cart(source, namespace)
    into = new_namespace(at=[])
    given = {
        "kubeconfigs": [tenant(source, namespace, EVERYTHING), tenant(target, into, EVERYTHING)],
        "migrate_namespaces": namespace,
        "migrate_namespace_map": f"{namespace}={into}\n",
    }
    given |= WORKFLOW["variables"]
    stale, _ = launch("Knative migrate", flags="--check --diff", **given)
    source.set_traffic(namespace, "cart", to("cart-00001", 50, "stable"), to(LATEST, 50))
    launch("Knative migrate", refusal=stale["migrate_previewed_plan"], **given, **stale)
    preview, _ = launch("Knative migrate", flags="--check --diff", **given)
    assert preview["migrate_summary"]["created"] == 1
    assert target.list("Service", into) == []

    # A workflow hands the preview's artifacts to the next job as variables.
    artifacts, _ = launch("Knative migrate", **given, **preview)
    assert artifacts["migrate_summary"] == {"created": 1, "updated": 0, "unchanged": 0, "skipped": 0, "failed": 0}
    assert target.get("Service", into, "cart")["status"]["url"] in artifacts["migrate_table"][1]
    assert_restored(source, target, namespace, "cart", into=into, deploys=0)


def test_the_slices_of_an_approved_job_each_get_their_plan(launch, source, target, namespace, new_namespace, tenant):
    source.deploy(namespace, "cart", "dev.local/cart:1")
    into = {"eu-1": new_namespace(at=[]), "us-1": new_namespace(at=[])}
    # A slice is a job whose inventory has only some of the hosts, or none of the group's.
    slices = [{host: {"migrate_namespace_map": {namespace: name}}} for host, name in into.items()]
    given = {
        "kubeconfigs": [tenant(source, namespace, EVERYTHING), tenant(target, into["eu-1"], EVERYTHING, EVERYTHING)],
        "migrate_namespaces": namespace,
        "migrate_hosts": "regions",
        **WORKFLOW["variables"],
    }
    artifacts = {}
    for hosts in [*slices, {}]:
        artifacts |= launch("Knative migrate to many targets", flags="--check", hosts=hosts, **given)[0]
    for hosts in slices:
        launch("Knative migrate to many targets", hosts=hosts, **given, **artifacts)
    assert all(target.get("Service", name, "cart") for name in into.values())


def test_the_assessment_and_the_standby_sync(launch, source, target, namespace, tenant):
    for name in ("cart", "sale"):
        source.deploy(namespace, name, "dev.local/cart:1")
    given = {
        "kubeconfigs": [tenant(source, namespace, EVERYTHING), tenant(target, namespace, EVERYTHING)],
        "migrate_namespaces": namespace,
    }
    artifacts, wrote = launch("Knative assess", **given)
    assert (artifacts["migrate_summary"]["services"], wrote) == (2, False)
    launch("Knative standby sync", **given)
    source.delete("Service", namespace, "sale")
    assert launch("Knative standby sync", **given)[0]["migrate_summary"]["pruned"] == 1
    hotfix = target.deploy(namespace, "cart", "dev.local/cart:hotfix")
    artifacts, _ = launch("Knative standby sync", refusal="Nothing was written", **given)
    assert target.snapshot(namespace, "cart").split == [(hotfix, 100, "")]
    assert artifacts["migrate_table"], "a failed job has its artifacts too"


def test_backups_in_git_with_the_built_in_credential(launch, source, target, namespace, tenant, tmp_path):
    def git(*words):
        return run(tmp_path, "git", "--git-dir=backups.git", *words).split()

    deploy_cart(source, namespace)
    first = source.snapshot(namespace, "cart")
    git("init", "--bare")
    old = built_in_credential(tenant(source, namespace, EVERYTHING), tmp_path / "old.crt")
    new = built_in_credential(tenant(target, namespace, EVERYTHING), tmp_path / "new.crt")
    given = {"migrate_git_repository": str(tmp_path / "backups.git"), "migrate_namespaces": namespace}

    assert launch("Knative backup", env=old, **given)[1]
    assert f"knative/{namespace}/cart.yaml" in git("ls-tree", "-r", "--name-only", "HEAD")
    (commit,) = git("rev-list", "HEAD")
    assert not launch("Knative backup", env=old, **given)[1]
    source.set_traffic(namespace, "cart", to(LATEST, 100))
    assert launch("Knative backup", env=old, flags="--check", **given)[1]
    assert git("rev-list", "HEAD") == [commit]
    launch("Knative backup", env=old, **given)
    assert git("rev-list", "HEAD")[1:] == [commit]
    assert f"{namespace}/cart" in git("log", "-1", "--format=%s")

    launch("Knative restore", env=new, migrate_git_version=commit, **given)
    assert_restored(first, target, namespace, "cart", deploys=0)
    artifacts, _ = launch("Knative verify", env=new, migrate_git_version=commit, **given)
    assert artifacts["migrate_summary"] == {"matching": 1, "differing": 0}
