# SPDX-License-Identifier: GPL-3.0-or-later
"""Run a credential plugin. The kubernetes package hides its prompt, and goes on with no login when it fails."""

from __future__ import annotations

import base64
import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from datetime import datetime

from ..._core.errors import KnopsError
from ..._core.objects import Object
from ..notices import Notices
from .credential import Credential, bearer
from .kubeconfig import Context, material

# Long enough for a person to log in with a browser, and short enough for a job that nobody watches.
WAIT_SECONDS = 180.0
# A plugin that ends sooner than this asked for nothing, so its chatter is not shown.
_LOOK_SECONDS = 1.0
# Renew this long before the end, or halfway where a credential lives shorter.
_MARGIN_SECONDS = 30.0
_CLUSTER_FIELDS = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")
_EXTENSION = "client.authentication.k8s.io/exec"
_WAY_OUT = "Check that it is installed and that you are logged in"


def credential(context: Context, notices: Notices) -> Credential:
    """No error quotes the plugin's standard output, which holds the credential."""
    plugin = context.user["exec"]
    command = plugin.get("command") if isinstance(plugin, dict) else "(malformed)"
    title = f"The credential plugin {command} of context {context.name}"
    try:
        output = _run(_start(plugin, context), lambda line: notices.say(f"{title} says: {line}"))
        return _read(output, plugin["apiVersion"])
    except KnopsError as error:
        raise KnopsError(f"{title} failed: {error.cause.rstrip('.')}", error.way_out or _WAY_OUT) from None


def _start(plugin: Object, context: Context) -> subprocess.Popen[bytes]:
    try:
        # A module has no terminal, so a plugin can show a prompt but cannot read an answer.
        spec: Object = {"interactive": False}
        if plugin.get("provideClusterInfo"):
            spec["cluster"] = _cluster_info(context.cluster)
        request = {"apiVersion": plugin["apiVersion"], "kind": "ExecCredential", "spec": spec}
        own = {entry["name"]: str(entry.get("value") or "") for entry in plugin.get("env") or []}
        return subprocess.Popen(
            [plugin["command"], *map(str, plugin.get("args") or [])],
            env={**os.environ, **own, "KUBERNETES_EXEC_INFO": json.dumps(request)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        hint = _excerpt(str(plugin.get("installHint") or "").encode())
        raise KnopsError(f"{error.strerror}. {hint}".strip()) from None
    except (LookupError, TypeError, AttributeError, ValueError):
        raise KnopsError(
            "its entry is malformed", "Give exec a command and an apiVersion, and lists for args and env"
        ) from None


def _cluster_info(cluster: Object) -> Object:
    info = {name: cluster[name] for name in _CLUSTER_FIELDS if cluster.get(name)}
    if authority := material(cluster, "certificate-authority"):
        info["certificate-authority-data"] = base64.b64encode(authority).decode()
    extensions = {entry.get("name"): entry.get("extension") for entry in cluster.get("extensions") or []}
    return {**info, "config": extensions.get(_EXTENSION)}


def _run(process: subprocess.Popen[bytes], show: Callable[[str], None]) -> bytes:
    """The plugin's standard output. What it says on standard error is shown while it keeps us waiting."""
    deadline, shown = time.monotonic() + WAIT_SECONDS, 0
    with process:
        try:
            while True:
                had_ended = process.poll() is not None
                try:
                    output, said = process.communicate(timeout=_LOOK_SECONDS)
                    break
                except subprocess.TimeoutExpired as so_far:
                    output, said = so_far.stdout or b"", so_far.stderr or b""
                if had_ended:  # a browser that it started holds the pipes open
                    break
                for line in filter(None, map(_excerpt, said[shown:].splitlines())):
                    show(line)
                shown = len(said)
                if time.monotonic() >= deadline:
                    raise KnopsError(
                        f"it gave no answer in {WAIT_SECONDS:.0f} s. {_excerpt(said)}".strip(),
                        "Log in first, as by running kubectl with this context, or use a login that asks nothing",
                    )
        finally:
            process.kill()
    if process.returncode:
        raise KnopsError(f"process returned {process.returncode}. {_excerpt(said)}".strip())
    return output


def _read(output: bytes, api_version: str) -> Credential:
    try:
        reply = json.loads(output)
        status = reply["status"]
        token, certificate, key = map(status.get, ("token", "clientCertificateData", "clientKeyData"))
        expires_at = _seconds(status["expirationTimestamp"]) if status.get("expirationTimestamp") else float("inf")
    except (ValueError, LookupError, TypeError, AttributeError):
        raise KnopsError("its output is no ExecCredential") from None
    if reply.get("apiVersion", api_version) != api_version:
        raise KnopsError(f"it does not answer in {api_version}", "Correct the apiVersion of exec, or update the plugin")
    if bool(certificate) != bool(key):
        raise KnopsError("it gave only one of a certificate and its key")
    if not token and not certificate:
        raise KnopsError("it gave neither a token nor a certificate")
    left = expires_at - time.time()
    return Credential(
        bearer(token) if token else None,
        f"{certificate}\n{key}".encode() if certificate else None,
        renew_at=time.time() + max(left - _MARGIN_SECONDS, left / 2, 1.0),
        expires_at=expires_at,
    )


def _seconds(timestamp: str) -> float:
    # Python 3.10 reads neither "Z" nor nanoseconds.
    return datetime.fromisoformat(re.sub(r"\.\d+", "", timestamp).replace("Z", "+00:00")).timestamp()


def _excerpt(said: bytes) -> str:
    text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", said.decode(errors="replace"))
    return "".join(filter(str.isprintable, " ".join(text.split())))[:800]
