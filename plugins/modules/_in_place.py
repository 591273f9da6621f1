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

# Ansible packs what it sees imported, and this is all that the other modules need of it.
import ansible.module_utils.basic  # noqa: F401


def main() -> None:
    module = Path(os.environ.pop("KNOPS_KNATIVE_MODULE"))
    modules = str(__package__)
    sys.modules[modules].__path__.append(str(module.parent))
    sys.modules[modules.removesuffix(".modules")].__path__.append(str(module.parent.parent))
    # What is imported stays to the end, so the collector need never look at it.
    gc.disable()
    loaded = importlib.import_module(f"{modules}.{module.stem}")
    gc.freeze()
    gc.enable()
    loaded.main()


if __name__ == "__main__":
    main()
