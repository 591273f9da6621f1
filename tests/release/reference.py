# SPDX-License-Identifier: GPL-3.0-or-later
"""`make reference`: a page for each module, filter and role, which antsibull-docs makes from their documentation."""

import os
import subprocess
import sys
from pathlib import Path

from tests.release.environments import tools
from tests.support.playbook import ROOT


def generate(collections, dest):
    programs = tools()
    dest.mkdir(mode=0o700, parents=True, exist_ok=True)
    options = ["--use-current", "--squash-hierarchy", "--fail-on-error", "--output-format=simplified-rst"]
    subprocess.run(
        [programs / "antsibull-docs", "collection", *options, f"--dest-dir={dest}", "knops.knative"],
        env=os.environ | {"PATH": f"{programs}:/usr/bin:/bin", "ANSIBLE_COLLECTIONS_PATH": str(collections)},
        stdin=subprocess.DEVNULL,
        check=True,
    )


if __name__ == "__main__":
    generate(ROOT / "collections", Path(sys.argv[1]))
