# SPDX-License-Identifier: GPL-3.0-or-later
"""`ansible-test`, with its environments filled from the package index alone.

By itself it first downloads a pip of its own from another host. The tests, their settings and their pins are its own.
"""

import subprocess
import sys

from ansible_test._internal import main
from ansible_test._internal.commands import sanity


def run_pip(_args, python, commands, _connection):
    texts = [text for command in commands for _path, text in getattr(command, "requirements", [])]
    lines = [line for text in texts for line in text.splitlines() if line and not line.startswith("#")]
    # Where it pins an archive's URL, the index's release has to do.
    if pins := [line.partition(" @ ")[0] for line in lines]:
        subprocess.run([sys.executable, "-m", "pip", "--python", python.path, "install", "--quiet", *pins], check=True)


if __name__ == "__main__":
    sanity.run_pip = run_pip
    main()
