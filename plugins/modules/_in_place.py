#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: _in_place
short_description: Start a module of this collection from where it is installed (internal)
version_added: 1.1.0
author: The knops.knative authors (@knops)
description:
  - For the action plugins of this collection only. It may change in any release.
  - For each task, Ansible parses and packs every file that a module imports, and Python compiles them all anew. A
    module that runs on the controller needs no copy of them, so Ansible sends this script in its place.
"""

EXAMPLES = r"""
- name: Use it through any module that talks to a cluster
  knops.knative.kn_info:
    namespaces: [shop]
"""

import sys

# Python looks for imports in the current folder, which is the playbook's and may hold a yaml.py of the user's.
if "" in sys.path:
    sys.path.remove("")

import gc
import importlib
import io
import json
import os
import traceback
from types import ModuleType

# This makes it a JSONARGS module: Ansible fills in the arguments, and packs nothing.
ARGUMENTS = rb"""{"ANSIBLE_MODULE_ARGS": <<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>}"""


def load(name: str, packages: dict[str, str]) -> ModuleType:
    """packages has the controller's folders, as the task's Python may have another Ansible, or none."""
    for package_name, folder in packages.items():
        package = sys.modules[package_name] = ModuleType(package_name)
        package.__path__, package.__file__ = [folder], f"{folder}/__init__.py"
    # What is imported stays to the end, so the collector need never look at it.
    gc.disable()
    loaded = importlib.import_module(name)
    gc.freeze()
    gc.enable()
    return loaded


def main() -> None:
    # A module that Ansible has not packed reads its arguments from there.
    sys.stdin = io.TextIOWrapper(io.BytesIO(ARGUMENTS))
    if "KNOPS_KNATIVE_MODULE" not in os.environ:
        # For an import statement, Ansible would pack this file.
        basic = importlib.import_module("ansible.module_utils.basic")
        basic.AnsibleModule({}).fail_json(msg="This module is internal. Use one whose name starts with kn_.")
    try:
        module = load(**json.loads(os.environ.pop("KNOPS_KNATIVE_MODULE")))
    except Exception:
        # Nothing has run, so the action starts the module the usual way.
        sys.stdout.write('{"cannot_start_in_place": true}\n')
        return
    try:
        module.main()
    except Exception as error:
        # As for a packed module, Ansible shows the traceback only to those who ask for it.
        message = f"Module failed: {type(error).__name__}: {error}"
        sys.stdout.write(json.dumps({"failed": True, "msg": message, "exception": traceback.format_exc()}) + "\n")


if __name__ == "__main__":
    main()
