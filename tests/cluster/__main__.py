"""Run the local clusters, or only the image registry, until SIGINT or SIGTERM."""

import argparse
import os
import signal
import sys
import time
from pathlib import Path

from tests.cluster import local_pair, registry
from tests.cluster.programs import needed, program

STOP = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def stop(*_):
    for number in STOP:
        signal.signal(number, signal.SIG_IGN)  # A second Ctrl-C must not cut the clean-up short.
    sys.exit(0)


def alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def up(options):
    with local_pair(options.folder) as pair:
        print(f"Both clusters are up, with a stand-in for Knative. To use them: . {options.folder / 'env'}", flush=True)
        while options.owner is None or alive(options.owner):
            pair.check()
            time.sleep(0.5)


def run_registry(options):
    with registry.serve(options.port) as address:
        print(f"export TEST_REGISTRY={address}", flush=True)
        signal.pause()


def fetch(_):
    for name in needed():
        print(program(name))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.cluster", description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("up", help="write FOLDER/source.kubeconfig, target.kubeconfig and, once up, env")
    command.add_argument("folder", type=Path)
    command.add_argument("--owner", type=int, metavar="PID", help="also stop when this process has ended")
    command.set_defaults(run=up)
    command = commands.add_parser("registry", help="run only the registry, for clusters of your own")
    command.add_argument("port", type=int)
    command.set_defaults(run=run_registry)
    commands.add_parser("fetch", help="fetch the programs and print their paths").set_defaults(run=fetch)
    options = parser.parse_args()
    for number in STOP:
        signal.signal(number, stop)
    options.run(options)


main()
