# SPDX-License-Identifier: GPL-3.0-or-later
"""Each plugin's page renders, and its examples run as written, in a namespace of the test's own."""

import json
import re

import yaml

from tests.playbooks.clusters import deploy_cart, write_contexts
from tests.playbooks.running import ROOT, run
from tests.support import modules
from tests.support.forwarders import Forwarders
from tests.support.knative import ready

CLONE = {"ANSIBLE_COLLECTIONS_PATH": ROOT / "collections"}


def examples(folder, kind, plugins):
    names = [f"knops.knative.{path.stem}" for path in sorted(ROOT.glob(f"plugins/{plugins}/[a-z]*.py"))]
    output = run(folder, "ansible-doc", "--json", "--type", kind, *names, env=CLONE)
    pages = json.loads(output[output.index("{\n") :])
    assert sorted(pages) == names
    assert all(page["examples"].strip() and page["return"] for page in pages.values())
    # There is nothing to activate before an import.
    return "\n".join(pages[name]["examples"] for name in sorted(pages, key=lambda name: name.endswith("activate")))


def run_tasks(folder, text, *more, **env):
    tasks = [*yaml.safe_load(text), *more]
    settings = {"ansible_python_interpreter": "{{ ansible_playbook_python }}"}
    play = {"hosts": "localhost", "gather_facts": False, "vars": settings, "tasks": tasks}
    # No image is pulled here, and no request flows.
    play["module_defaults"] = {"knops.knative.kn_shift": {"forwarder_image": "dev.local/caddy:2", "watch_seconds": 0}}
    (folder / "examples.yml").write_text(yaml.safe_dump([play]))
    assert f"ok={len(tasks)} " in run(folder, "ansible-playbook", "examples.yml", env=CLONE | env)


def test_filters(tmp_path):
    run_tasks(tmp_path, examples(tmp_path, "filter", "filter"))


def test_modules(source, target, namespace, proxy, tmp_path):
    deploy_cart(source, namespace)
    Forwarders(old := proxy(source))
    modules.succeed("kn_export", kubeconfig=source.kubeconfig, namespaces=[namespace], dest=tmp_path / "backup.yaml")
    items = [item for kind in ("Service", "Configuration", "Revision") for item in source.list(kind, namespace)]
    (tmp_path / "dump.yaml").write_text(yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": items}))
    kubeconfig = write_contexts(tmp_path / "kubeconfig", old=old, new=target)
    text = re.sub(r"\bshop\b", namespace, examples(tmp_path, "module", "modules"))
    # The kubeconfig has no current context, so this passes only through the action group.
    grouped = {
        "knops.knative.kn_verify": {"src": "backup.yaml"},
        "module_defaults": {"group/knops.knative.knative": {"context": "new"}},
    }
    run_tasks(tmp_path, text, grouped, KUBECONFIG=kubeconfig)
    assert ready(target.get("Service", namespace, "cart"))
