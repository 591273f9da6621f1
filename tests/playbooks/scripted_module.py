# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands in for kn_import where a test must decide when the module goes on. It talks through files in GATES."""

import os
import signal
import time
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule, _load_params


def wait_for(*gates):
    for _ in range(2400):
        if any(gate.exists() for gate in gates):
            return
        time.sleep(0.05)
    raise TimeoutError(gates)


def main():
    gates = Path(os.environ["GATES"])
    module = AnsibleModule({name: {"type": "raw"} for name in _load_params() if not name.startswith("_")})
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: (gates / "told").touch())
    with open(module.params["progress_file"], "a") as progress:
        progress.write("1/2 shop/cart created {{ 6 * 7 }}\x1b\n")
    wait_for(gates / "go")
    (gates / "finished").touch()
    module.exit_json(summary={"created": 1})


if __name__ == "__main__":
    main()
