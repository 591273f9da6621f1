# SPDX-License-Identifier: GPL-3.0-or-later
"""A throw-away clone of the repository that keeps the backups."""

from __future__ import annotations

import os
import random
import re
import subprocess
import time
from datetime import datetime, timezone
from pathlib import Path

from ..._core.changes import digest
from ..._core.errors import KnopsError
from ..formats import tree_index
from ..formats.native import API_VERSION

PUSHES = 10
_IDENTITY = ("-c", "user.name=knops.knative", "-c", "user.email=knops.knative@localhost")
# A hook or a shell may have set these for another repository. Those for logging in and for settings stay.
_NOT_INHERITED = re.compile(
    r"GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|(INDEX|GRAFT|SHALLOW)_FILE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)"
    r"|NAMESPACE|PREFIX|QUARANTINE_PATH|REPLACE_REF_BASE|[A-Z]+_PATHSPECS)"
)


class Clone:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def fetch(self, repository: str) -> None:
        self.folder.mkdir()
        done = self._attempt("clone", "--quiet", "--origin=origin", "--", repository, ".")
        if done.returncode:
            raise KnopsError(
                f"Cannot clone {repository}: {_said(done)}",
                "Check migrate_git_repository, and that git reaches it without asking for a password",
            )

    def switch_to_branch(self, branch: str) -> None:
        if not self._commit(f"refs/remotes/origin/{branch}"):
            if self.branches():
                raise KnopsError(
                    f"migrate_git_version is {branch}, and a backup needs a branch that the repository has",
                    f"name one of {self._listed_branches()}, or leave it out for the default one",
                )
            # An empty repository has no branch yet, and the first backup makes it.
            self._run("checkout", "--quiet", "--orphan", branch)
            return
        self._run("checkout", "--quiet", "-B", branch, f"refs/remotes/origin/{branch}", "--")

    def require_default_branch(self) -> None:
        if not self._commit("HEAD") and self.branches():
            raise KnopsError(
                "The repository's default branch does not exist",
                f"set migrate_git_version to one of {self._listed_branches()}",
            )

    def go_to(self, version: str | None, moment: datetime | None) -> None:
        """Check out a branch, tag or commit, as it was at that moment."""
        commit = self._find(version)
        if moment:
            earlier = self._run("rev-list", "-1", "--first-parent", f"--min-age={int(moment.timestamp())}", commit)
            if not earlier:
                first = self._run("log", "--first-parent", "--format=%cI", commit).splitlines()[-1]
                raise KnopsError(
                    f"The repository has no commit from {moment.isoformat(timespec='seconds')} or earlier",
                    f"set migrate_git_at to {first}, the time of its first one, or later",
                )
            commit = earlier
        self._run("checkout", "--quiet", "--detach", commit)

    def _find(self, version: str | None) -> str:
        if version is None:
            self.require_default_branch()
            commit = self._commit("HEAD")
        else:
            commit = self._commit(f"refs/remotes/origin/{version}") or self._commit(version)
        if commit:
            return commit
        if not self.branches():
            raise KnopsError("The repository is empty", "check migrate_git_repository, or run backup.yml first")
        raise KnopsError(
            f"migrate_git_version is {version}, which is no branch, tag or commit of the repository",
            f"Name one that it has, such as {self._listed_branches()}. For a date, set migrate_git_at instead",
        )

    def branches(self) -> list[str]:
        names = self._run("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes/origin").splitlines()
        return [name for name in names if name != "HEAD"]

    def _listed_branches(self) -> str:
        return ", ".join(self.branches()[:10])

    def last_change(self, path: str) -> str:
        return self._run("log", "-1", "--format=%h of %cI: %s", "--", path)

    def backups(self) -> list[str]:
        """The paths of the backups in this commit: the folder of a tree that has an index, or else each file."""
        trees = {
            os.path.dirname(path) or "."
            for path in self._names("ls-tree", "-r", "HEAD")
            if path.endswith(tree_index.NAME)
        }
        found = self._attempt("grep", "-lz", "-e", f"^apiVersion: {API_VERSION}$").stdout.split("\0")
        return sorted(trees | {path for path in found if path and not {*map(str, Path(path).parents)} & trees})

    def note_match(self, path: str) -> str | None:
        """Say, under a ref of its own and with no commit on the branch, that this backup matches its source now.

        Returns why the repository has refused that.
        """
        empty = self._run("hash-object", "-w", "-t", "tree", "--stdin")
        note = self._run("commit-tree", empty, "-m", self._content(path))
        pushed = self._attempt("push", "--quiet", "origin", f"+{note}:{_match_ref(path)}")
        return _said(pushed) if pushed.returncode else None

    def last_match(self, path: str) -> datetime:
        """Without a note of this very content, the backup is known to have matched when it was committed."""
        seconds = self._run("log", "-1", "--format=%ct", "--", path)
        if not self._attempt("fetch", "--quiet", "origin", _match_ref(path)).returncode:
            noted, _space, content = self._run("log", "-1", "--format=%ct %s", "FETCH_HEAD").partition(" ")
            seconds = noted if content == self._content(path) else seconds
        return datetime.fromtimestamp(int(seconds or 0), timezone.utc)

    def _content(self, path: str) -> str:
        return self._attempt("rev-parse", "--quiet", "--verify", f"HEAD:./{os.path.normpath(path)}").stdout.strip()

    def stage(self, path: str) -> list[str]:
        """The files that changed. With --force, since a .gitignore must not keep a Service out of the backup."""
        self._run("add", "--all", "--force", "--", path)
        return self._names("diff", "--cached")

    def copy_committed(self, folder: Path) -> None:
        """Put the files of the last commit into the folder. Before the first commit there are none."""
        if self._commit("HEAD"):
            self._run("worktree", "add", "--quiet", "--detach", str(folder))

    def commit(self, message: str) -> None:
        self._run("commit", "--quiet", f"--message={message}")

    def push(self) -> None:
        """Never forced: where another backup came first, ours goes on top of it."""
        branch = self._run("symbolic-ref", "HEAD")
        for attempt in range(PUSHES):
            pushed = self._attempt("push", "--quiet", "origin", f"HEAD:{branch}")
            if not pushed.returncode:
                return
            # Backups that were started together would otherwise collide again.
            time.sleep(random.uniform(0, 0.2 * attempt))
            if not self._catch_up(branch) and "cannot lock ref" not in pushed.stderr:
                break
        raise KnopsError(
            f"Cannot push the backup: {_said(pushed)}", "Check that git may push to this branch, and run it again"
        )

    def _catch_up(self, branch: str) -> bool:
        """Whether the branch had moved on."""
        if self._attempt("fetch", "--quiet", "origin", branch).returncode:
            return False
        if not self._attempt("merge-base", "--is-ancestor", "FETCH_HEAD", "HEAD").returncode:
            return False
        ours = self._names("diff-tree", "-r", "--root", "--no-commit-id", "HEAD")
        parent = self._commit("HEAD^")
        theirs = self._names("diff", parent, "FETCH_HEAD") if parent else self._names("ls-tree", "-r", "FETCH_HEAD")
        # git could merge two versions of a file line by line, into a Service that never was.
        if both := sorted({*ours} & {*theirs} & {*self._names("diff", "HEAD", "FETCH_HEAD")}):
            raise KnopsError(
                f"Somebody else pushed another version of {both[0]} during this backup, which was not pushed",
                "run it again, and give backups that run at once different values of migrate_file",
            )
        self._run("rebase", "--quiet", "--onto", "FETCH_HEAD", parent or "--root")
        return True

    def _commit(self, name: str) -> str | None:
        done = self._attempt("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
        return None if done.returncode else done.stdout.strip()

    def _names(self, command: str, *words: str) -> list[str]:
        renames = [] if command == "ls-tree" else ["--no-renames"]
        return [name for name in self._run(command, "--name-only", "-z", *renames, *words).split("\0") if name]

    def _run(self, *words: str) -> str:
        done = self._attempt(*words)
        if done.returncode:
            raise KnopsError(
                f"git {words[0]} failed in the clone of the backups: {_said(done)}", "Mend that, and run it again"
            )
        return done.stdout.strip()

    def _attempt(self, *words: str) -> subprocess.CompletedProcess[str]:
        inherited = {name: value for name, value in os.environ.items() if not _NOT_INHERITED.fullmatch(name)}
        try:
            return subprocess.run(
                ["git", "--literal-pathspecs", "-c", "log.showSignature=false", *_IDENTITY, *words],
                cwd=self.folder,
                env={**inherited, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
        except FileNotFoundError:
            raise KnopsError("migrate_git_repository needs the program git", "install it, and run this again") from None


def _match_ref(path: str) -> str:
    return f"refs/knops/matched/{digest(os.path.normpath(path))}"


def _said(done: subprocess.CompletedProcess[str]) -> str:
    lines = [line.strip() for line in (done.stderr or done.stdout).splitlines() if not line.startswith("hint:")]
    return " ".join(line.removeprefix("fatal: ").removeprefix("error: ") for line in lines if line)[:1000]
