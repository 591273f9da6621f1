# SPDX-License-Identifier: GPL-3.0-or-later
"""Print which kubeconfigs of test_like_kubectl.py the kubernetes package passes, for docs/architecture.md."""

import subprocess
import sys
import tempfile
from pathlib import Path

ASK = """
from kubernetes import client, config
client.VersionApi(config.new_client_from_config()).get_code(_preload_content=False, _request_timeout=5)
"""


def main():
    sys.path.append(str(Path(__file__).parents[2] / "collections"))
    from tests.connections.test_like_kubectl import CASES
    from tests.connections.world import World

    for case in CASES:
        arrange, expected = case.values
        with tempfile.TemporaryDirectory() as folder, World(Path(folder)) as world:
            arrange(world)
            world.write()
            done = subprocess.run([sys.executable, "-c", ASK], env=world.environ, input=b"", capture_output=True)
            if seen := world.seen():
                seen["path"] = seen["path"].rstrip("/")
            print("passes" if (not done.returncode, seen) == (bool(expected), expected) else "FAILS ", case.id)


if __name__ == "__main__":
    main()
