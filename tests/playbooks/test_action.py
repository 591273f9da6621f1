# SPDX-License-Identifier: GPL-3.0-or-later
"""Progress and signals. The module is scripted, so each step waits for the one before and none for a clock."""

import os
import shutil
import signal
import subprocess
import time

import ansible_runner
import pytest

from tests.playbooks.running import ROOT, copy_collection, environment

LINE = "1/2 shop/cart created {{ 6 * 7 }}"


@pytest.fixture
def project(tmp_path):
    collection = copy_collection(tmp_path / "project")
    script = (ROOT / "tests/playbooks/scripted_module.py").read_text()
    (collection / "plugins/modules/kn_import.py").write_text("#!/usr/bin/python\n" + script)
    shutil.copy(ROOT / "migrate.yml", tmp_path / "project")
    yield tmp_path / "project"
    (tmp_path / "go").touch()


@pytest.fixture
def playbook(project, tmp_path):
    """A run that has shown its first line of progress, and whose module is still at work."""
    with subprocess.Popen(
        ["ansible-playbook", project / "migrate.yml"],
        # Into a pipe, unlike a terminal, Ansible's output is buffered.
        env=environment(tmp_path, GATES=tmp_path, PYTHONUNBUFFERED=1),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            seen = []
            while seen[-1:] != [LINE + "\n"]:
                seen.append(process.stdout.readline())
                assert seen[-1], "".join(seen)
            yield process
        finally:
            (tmp_path / "go").touch()


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def no_progress_file(folder):
    return not list(folder.glob("tmp/knative-progress-*"))


def test_progress_is_shown_while_the_module_runs(playbook, tmp_path):
    assert not (tmp_path / "finished").exists()
    assert not no_progress_file(tmp_path)
    (tmp_path / "go").touch()
    assert "1 created" in playbook.stdout.read()
    assert playbook.wait() == 0
    assert no_progress_file(tmp_path)


def test_progress_is_a_live_event_under_ansible_runner(project, tmp_path):
    def open_the_gate(event):
        if LINE in event.get("stdout", ""):
            (tmp_path / "go").touch()
        return True

    job = ansible_runner.run(
        private_data_dir=str(tmp_path),
        playbook="migrate.yml",
        envvars=environment(tmp_path, GATES=tmp_path),
        event_handler=open_the_gate,
        quiet=True,
    )
    with job.stdout as stdout:
        output = stdout.read()
    assert job.status == "successful", output
    assert "[WARNING]" not in output


def test_ctrl_c_waits_for_the_undo(playbook, tmp_path):
    os.killpg(playbook.pid, signal.SIGINT)
    assert eventually((tmp_path / "told").exists)
    with pytest.raises(subprocess.TimeoutExpired):
        playbook.wait(1)
    (tmp_path / "go").touch()
    assert playbook.wait(60) != 0
    assert (tmp_path / "finished").exists()
    assert no_progress_file(tmp_path)


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGKILL)],
    ids=["SIGTERM", "cancelled as ansible-runner does"],
)
def test_the_module_is_told_and_outlives_the_playbook(playbook, tmp_path, send, number):
    send(playbook.pid, number)
    assert playbook.wait(60) == -number
    assert eventually((tmp_path / "told").exists)
    (tmp_path / "go").touch()
    assert eventually((tmp_path / "finished").exists)
    assert eventually(lambda: no_progress_file(tmp_path))
