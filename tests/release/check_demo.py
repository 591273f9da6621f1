# SPDX-License-Identifier: GPL-3.0-or-later
"""`make demo` with clusters of its own, which is too slow for `make test`."""

import os
import signal
import subprocess
import sys

import pytest

from tests.playbooks.running import ROOT, environment, short_name


@pytest.fixture
def demo(tmp_path):
    env = environment(tmp_path, SOURCE_KUBECONFIG="", TARGET_KUBECONFIG="")
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [sys.executable, "-m", "tests.demo"]
    with subprocess.Popen(command, cwd=ROOT, env=env, text=True, start_new_session=True, **streams) as process:
        yield process
        process.terminate()


def running(folder):
    """The command lines that name the folder's TMPDIR, as those of the clusters' programs do."""
    lines = subprocess.run(["ps", "-Aww", "-o", "args"], capture_output=True, text=True, check=True).stdout
    return [line for line in lines.splitlines() if str(short_name(folder / "tmp")) in line]


def test_it_shows_both_sides_and_stops_its_clusters(demo, tmp_path):
    output = demo.stdout.read()
    assert demo.wait() == 0, output
    assert "WAVES    1: shop/mailer, shop/stock   2: shop/cart, shop/checkout   3: shop/storefront" in output
    assert "The target, namespace store" in output
    assert running(tmp_path) == []


def test_ctrl_c_stops_its_clusters(demo, tmp_path):
    assert any("3. Migrate" in line for line in demo.stdout)
    assert any("Import the Services" in line for line in demo.stdout)
    assert running(tmp_path)
    os.killpg(demo.pid, signal.SIGINT)
    output = demo.stdout.read()
    assert demo.wait() == 130
    assert "Traceback" not in output
    assert running(tmp_path) == []
    assert list(tmp_path.glob("tmp/knops-*")) == []
