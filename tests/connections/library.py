# SPDX-License-Identifier: GPL-3.0-or-later
"""Print which kubeconfigs of test_like_kubectl.py the kubernetes package passes.

Run it as `python -m tests.connections.library`. The collection takes only urllib3 and the retired auth-providers from
that package, since its release 37.0.3 acts as kubectl does for 21 of the 43:

    Tokens, certificates  6 of 8  It prefers token to tokenFile, and fails on a password such as 12:30.
    Servers               6 of 8  It sends a token to an http:// server.
    Files                 2 of 4  It fails on UTF-16 and on a second document.
    Impersonation         0 of 1  It ignores "as", and acts with the user's own rights.
    Proxies               3 of 7  NO_PROXY undoes proxy-url, loopback takes HTTPS_PROXY, and SOCKS gets no host name.
    Credential plugins    3 of 7  It runs one beside a certificate. When one fails, it sends the request with no login.
    OIDC                  1 of 8  It sends the expired token if the issuer's URL ends in a slash, and needs an ID token
                                  to refresh one.
"""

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
