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
  - For each task, Ansible parses and packs every file that a module imports. A module that runs on the controller
    needs no copy of them, so Ansible packs this one in its place.
"""

EXAMPLES = r"""
- name: Use it through any module that talks to a cluster
  knops.knative.kn_info:
    namespaces: [shop]
"""

import gc
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

# Ansible packs what it sees imported, and this is all that the other modules need of it.
from ansible.module_utils.basic import AnsibleModule


def load(path: Path) -> ModuleType:
    modules = str(__package__)
    sys.modules[modules].__path__.append(str(path.parent))
    sys.modules[modules.removesuffix(".modules")].__path__.append(str(path.parent.parent))
    # What is imported stays to the end, so the collector need never look at it.
    gc.disable()
    loaded = importlib.import_module(f"{modules}.{path.stem}")
    gc.freeze()
    gc.enable()
    return loaded


def main() -> None:
    if "KNOPS_KNATIVE_MODULE" not in os.environ:
        AnsibleModule(argument_spec={}).fail_json(msg="This module is internal. Use one whose name starts with kn_.")
    try:
        module = load(Path(os.environ.pop("KNOPS_KNATIVE_MODULE")))
    except Exception:
        # That rests on how Ansible lays out a packed module. Nothing has run, so the action starts it the usual way.
        sys.stdout.write('{"cannot_start_in_place": true}\n')
        raise SystemExit(0) from None
    module.main()


if __name__ == "__main__":
    main()
