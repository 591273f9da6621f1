"""One local pair for all of a run's pytest workers: started by the first that needs it, stopped by the last process."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from tests.cluster.api import until

ROOT = Path(__file__).parents[2]
FOLDER = "KNOPS_TEST_FOLDER"
OWNER = "KNOPS_TEST_OWNER"


def reserve():
    """In pytest's first process. Workers inherit the variables."""
    os.environ.update({FOLDER: tempfile.mkdtemp(prefix="knops-"), OWNER: str(os.getpid())})


def start():
    """The pair's SOURCE_KUBECONFIG, TARGET_KUBECONFIG and TEST_REGISTRY."""
    folder = Path(os.environ[FOLDER])
    with FileLock(folder / "lock"):
        if not (folder / "pid").exists():
            with (folder / "log").open("w") as log:
                process = subprocess.Popen(
                    [sys.executable, "-m", "tests.cluster", "up", folder, "--owner", os.environ[OWNER]],
                    cwd=ROOT,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            (folder / "pid").write_text(str(process.pid))
            until(lambda: (folder / "env").exists() or process.poll() is not None, "the local clusters", timeout=900)
            if process.returncode is not None:
                (folder / "pid").write_text("")
    assert (folder / "env").exists(), f"The local clusters are not running:\n{(folder / 'log').read_text()}"
    lines = (folder / "env").read_text().splitlines()
    return dict(line.removeprefix("export ").replace("'", "").split("=", 1) for line in lines)


def stop():
    folder = Path(os.environ[FOLDER])
    if (folder / "pid").exists() and (pid := (folder / "pid").read_text()):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(int(pid), signal.SIGKILL)
    shutil.rmtree(folder, ignore_errors=True)
