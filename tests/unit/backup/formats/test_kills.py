# SPDX-License-Identifier: GPL-3.0-or-later
"""An export that is killed at any step leaves the old backup or the new one, and the next export clears up."""

import itertools
import os
import shutil
import signal
from dataclasses import replace

import pytest
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.read import read_bundle
from ansible_collections.knops.knative.plugins.module_utils._backup.formats.write import write_bundle
from ansible_collections.knops.knative.plugins.module_utils._backup.selection import Selection
from ansible_collections.knops.knative.plugins.module_utils._core.bundle import Coverage

from tests.fixtures.objects import USES_BOTH, bundle_of, config_map, deployed

STEPS = ("open", "mkdir", "fsync", "replace", "unlink")


def backup(names, colour):
    services = (deployed(name, generations=(1, 2), container=USES_BOTH) for name in names)
    return replace(bundle_of(*services, config_map(colour=colour)), coverage=Coverage(("shop",)))


OLD, NEW = backup("abc", "teal"), backup("abd", "red")


def write(bundle, dest, layout, check_mode=False):
    return write_bundle(bundle, str(dest), format="bundle", layout=layout, selection=Selection(), check_mode=check_mode)


def start(step, sent, *arguments):
    """Write in a process that sends itself a signal before that call to the disk. Its ID, and if it got so far."""
    if not (child := os.fork()):
        calls = itertools.count()

        def counted(real):
            def call(*given, **options):
                if next(calls) == step:
                    os.kill(os.getpid(), sent)
                return real(*given, **options)

            return call

        try:
            for name in STEPS:
                setattr(os, name, counted(getattr(os, name)))
            write(*arguments)
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitpid(child, os.WUNTRACED)[1]
    assert not (os.WIFEXITED(status) and os.WEXITSTATUS(status))
    return child, not os.WIFEXITED(status)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("layout", ["file", "tree"])
def test_a_kill_at_every_step(tmp_path, layout):
    folder, seen = tmp_path / "backups", []
    dest = folder / "shop.yaml" if layout == "file" else folder / "prod"
    write(OLD, dest, layout)
    clean = contents(folder)

    for step in itertools.count():
        if not start(step, signal.SIGKILL, NEW, dest, layout)[1]:
            break
        left = contents(folder)
        seen.append([OLD, NEW].index(read_bundle(str(dest))))
        if layout == "tree":
            for part in (dest / "shop", folder):
                assert read_bundle(str(part)) == replace([OLD, NEW][seen[-1]], coverage=None)
        assert write(NEW, dest, layout, check_mode=True) == (seen[-1] == 0)
        assert contents(folder) == left
        assert not any((folder / path).stat().st_mode & 0o077 for path in left)

        write(OLD, dest, layout)
        assert {path: data for path, data in contents(folder).items() if data} == clean
        shutil.rmtree(folder)
        write(OLD, dest, layout)

    assert seen == sorted(seen) and set(seen) == {0, 1}
    assert read_bundle(str(dest)) == NEW and len(contents(folder)) == len(clean)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_temporary_file_of_a_run_that_is_alive_stays(tmp_path):
    for step in itertools.count():
        child, is_paused = start(step, signal.SIGSTOP, NEW, tmp_path / f"{step}.yaml", "file")
        if not is_paused:
            break
        try:
            write(OLD, tmp_path / "other.yaml", "file")
        finally:
            os.kill(child, signal.SIGCONT)
        assert os.waitpid(child, 0)[1] == 0
        assert read_bundle(str(tmp_path / f"{step}.yaml")) == NEW
    assert step > 2
