# SPDX-License-Identifier: GPL-3.0-or-later
"""Look up and copy images with skopeo. This is the only code that reaches a registry."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ..._core import image_names
from ..._core.errors import KnopsError
from ..._core.objects import Key, dig
from ..._kinds.pods import maps_in
from .logins import Login

_REGISTRY = r"(?:[A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9A-Fa-f:]+\])(?::[0-9]+)?"
_IMAGE = re.compile(rf"{_REGISTRY}(?:/[a-z0-9][a-z0-9._-]*)+(?::\w[\w.-]*|@[a-z0-9]+:[0-9a-f]+)", re.ASCII)
# skopeo has one exit status for nearly all failures, so its words must tell them apart.
_DENIED = re.compile(
    r"unauthorized|authentication required|\sdenied\b|invalid username/password|forbidden|: 40[13]\b", re.I
)
_MISSING = re.compile(r"manifest unknown|name unknown|StatusCode: 404|reading manifest .*not found", re.I)
_UNREACHABLE = re.compile(r"pinging container registry")
_NO_POLICY = re.compile(r"no policy\.json file found|policy\.json: no such file")
_LOOKUP_TIMEOUT = "90s"
_COPY_TIMEOUT = "2h"


class Denied(KnopsError):
    """Some registries also say this of a repository that does not exist."""


@dataclass(frozen=True)
class Found:
    # None where the registry has no such image.
    digest: str | None
    # The login that got the answer. None stands for the user's own auth file.
    login: Login | None = None
    # The pull secrets that the registry refused, where it accepted none.
    refused: tuple[Key, ...] = ()
    # Of an index: the platform of each image that it lists, by digest.
    platforms: Mapping[str, str] = field(default_factory=dict)


class Skopeo:
    def __init__(self, insecure_registries: Iterable[str], stop: threading.Event | None = None) -> None:
        self._insecure = {_registry_name(name) for name in insecure_registries}
        self._stop = stop or threading.Event()
        self._unreachable: dict[str, KnopsError] = {}
        self._policy: list[str] = []
        program = shutil.which("skopeo")
        if program is None:
            raise KnopsError(
                "The option images needs the program skopeo, which is not on the PATH",
                "install it with 'apt-get install skopeo', 'dnf install skopeo' or 'brew install skopeo'",
            )
        self._program = program

    def look_up(self, image: str, logins: tuple[Login, ...]) -> Found:
        """Pull secrets are tried first, since pods have only those."""
        registry = image_names.registry(image)
        if registry in self._unreachable:
            raise self._unreachable[registry]
        words, missing = "", None
        for login in (*logins, None):
            with self._access("--", image, login) as access:
                status, manifest, words = self._run(_LOOKUP_TIMEOUT, "inspect", "--raw", *access, _address(image))
            refused = () if login else tuple(each.secret for each in logins)
            if status == 0:
                digest = image_names.digest_of(image) or "sha256:" + hashlib.sha256(manifest).hexdigest()
                return Found(digest, login, refused, _platforms(manifest))
            if _MISSING.search(words):
                # Some registries say this to a login that may not see the repository, so the others are tried too.
                missing = missing or Found(None, login, refused)
                continue
            if _UNREACHABLE.search(words):
                # Remembered, since each further image would wait for the same time-out.
                self._unreachable[registry] = KnopsError(f"Cannot reach {registry} ({words})", _advice(words, registry))
                raise self._unreachable[registry]
            if not _DENIED.search(words):
                raise KnopsError(f"Cannot look up {image} ({words})", "Put that right, and run again")
        if missing:
            return missing
        raise Denied(
            f"{registry} does not let us read {image} ({words})",
            f"Check the name, and log in with 'skopeo login {registry}'",
        )

    def absent(self, image: str, found: Found) -> list[str]:
        """The digests that an index lists and the registry lacks, as in a mirror of only some platforms."""
        logins = (found.login,) if found.login else ()
        return [d for d in found.platforms if not self.look_up(image_names.by_digest(image, d), logins).digest]

    def copy(self, source: str, source_login: Login | None, target: str, logins: tuple[Login, ...]) -> None:
        """All platforms, byte for byte. The user's own login is tried first, since few pull secrets may push."""
        registry = image_names.registry(target)
        words = ""
        for login in (None, *logins):
            with self._access("--src-", source, source_login) as read, self._access("--dest-", target, login) as write:
                # Most registries cannot store the signatures, and skopeo would fail rather than leave them.
                exact = ["--all", "--preserve-digests", "--remove-signatures", "--quiet"]
                command = ["copy", *exact, *read, *write, _address(source), _address(target)]
                status, _output, words = self._run(_COPY_TIMEOUT, *command)
                if _NO_POLICY.search(words):
                    # With no trust policy on this machine there is none to follow. The digest proves the content.
                    self._policy = ["--insecure-policy"]
                    status, _output, words = self._run(_COPY_TIMEOUT, *command)
            if status == 0:
                return
            if not _DENIED.search(words):
                way_out = "Install skopeo 1.6 or newer" if "unknown flag" in words else "Put that right, and run again"
                raise KnopsError(f"Cannot copy {source} to {target} ({words})", way_out)
        raise Denied(
            f"{registry} does not let us write {target} ({words})",
            f"Log in with 'skopeo login {registry}' as a user who may push there",
        )

    @contextlib.contextmanager
    def _access(self, prefix: str, image: str, login: Login | None) -> Iterator[list[str]]:
        """The flags for one registry. A login goes in a file, because every user can read a command line."""
        registry = image_names.registry(image)
        flags = [f"{prefix}tls-verify=false"] if registry in self._insecure else []
        if login is None:
            yield flags
            return
        with _private_file(json.dumps({"auths": {registry: {"auth": login.auth}}})) as path:
            yield [*flags, f"{prefix}authfile={path}"]

    def _run(self, timeout: str, command: str, *arguments: str) -> tuple[int, bytes, str]:
        argv = [self._program, *self._policy, f"--command-timeout={timeout}", command, "--retry-times=2", *arguments]
        if not self._stop.is_set():
            try:
                process = subprocess.Popen(
                    argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
                )
            except OSError as error:
                raise KnopsError(f"Cannot run {self._program} ({error.strerror})", "install skopeo again") from None
            with process:
                while not self._stop.is_set():
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        output, errors = process.communicate(timeout=0.2)
                        return process.returncode, output, _last_words(errors) if process.returncode else ""
                process.kill()
        raise KnopsError("The run was stopped before all images were done", "Run it again")


@contextlib.contextmanager
def _private_file(content: str) -> Iterator[str]:
    """On Linux the file has no name, so even a run that is killed leaves nothing behind."""
    descriptors = os.path.realpath("/proc/self/fd")
    nameless = os.path.isdir(descriptors)
    with tempfile.TemporaryFile("w") if nameless else tempfile.NamedTemporaryFile("w") as file:
        file.write(content)
        file.flush()
        yield f"{descriptors}/{file.fileno()}" if nameless else file.name


def _platforms(manifest: bytes) -> dict[str, str]:
    try:
        entries = maps_in(dig(json.loads(manifest), "manifests"))
    except ValueError:
        return {}
    parts = ("os", "architecture", "variant")
    return {
        str(entry.get("digest")): "/".join(str(name) for part in parts if (name := dig(entry, "platform", part)))
        for entry in entries
    }


def _registry_name(given: str) -> str:
    if not re.fullmatch(_REGISTRY, given):
        raise KnopsError(
            f"insecure_registries: {given.rpartition('@')[2]!r} is not a registry",
            "give its host and port as images have them, such as registry.example:5000, with no scheme and no path",
        )
    return image_names.HUB if given == "docker.io" else given


def _address(image: str) -> str:
    if not _IMAGE.fullmatch(image):
        raise KnopsError(f"{image!r} is not an image's name", "correct it at the source, or with a patch")
    return f"docker://{image}"


def _last_words(errors: bytes) -> str:
    """skopeo's own message. The query of a URL is left out, since a signed one is a credential."""
    lines = errors.decode(errors="replace").strip().splitlines() or ["skopeo ended without a message"]
    message = lines[-1].partition(" msg=")[2] or lines[-1]
    with contextlib.suppress(ValueError):
        message = str(json.loads(message))
    message = re.sub(r'^Error parsing image name "[^"]*": ', "", message)
    return " ".join(re.sub(r'(https?://[^\s"?]*)\?[^\s"]*', r"\1", message).split())[:600]


def _advice(words: str, registry: str) -> str:
    if "HTTP response to HTTPS client" in words:
        return f"If it is meant to speak plain HTTP, add {registry} to insecure_registries"
    if "x509" in words:
        return f"Put the certificate of its authority in ~/.config/containers/certs.d/{registry}/ca.crt"
    return "Check that this machine can reach the registry, and run again"
