# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn a task's options, or the environment, into a context. The kubernetes package sends tokens over plain HTTP."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from urllib.parse import urlsplit

from ..._core.errors import KnopsError
from ..._core.objects import Object
from . import kubeconfig, proxies
from .kubeconfig import Context

_IN_POD = "/var/run/secrets/kubernetes.io/serviceaccount/"
_CREDENTIALS = ("token", "tokenFile", "username", "exec", "auth-provider")
_CERTIFICATES = ("client-certificate", "client-certificate-data")
_TLS = ("certificate-authority", "certificate-authority-data", "insecure-skip-tls-verify")
# Each option's variables, after "K8S_AUTH_". The second names are the ones that AWX sets.
_VARIABLES = {
    "kubeconfig": ("KUBECONFIG",),
    "context": ("CONTEXT",),
    "host": ("HOST",),
    "api_key": ("API_KEY",),
    "ca_cert": ("CA_CERT", "SSL_CA_CERT"),
    "client_cert": ("CLIENT_CERT", "CERT_FILE"),
    "client_key": ("CLIENT_KEY", "KEY_FILE"),
    "validate_certs": ("VALIDATE_CERTS", "VERIFY_SSL"),
    "proxy": ("PROXY",),
    "no_proxy": ("NO_PROXY",),
    "impersonate_user": ("IMPERSONATE_USER",),
    "impersonate_groups": ("IMPERSONATE_GROUPS",),
}


def resolve(params: Object, environ: Mapping[str, str]) -> Context:
    options = {name: params[name] for name in _VARIABLES if params.get(name) not in (None, "", [], {})}
    if "kubeconfig" not in options and "host" not in options:
        ambient = _from_variables(environ)
        if "context" in options:
            # A context was asked for: one variable must not send it, or its credentials, somewhere else.
            ambient = {name: ambient[name] for name in ("kubeconfig", "proxy", "no_proxy") if name in ambient}
        options = {**ambient, **options}
    if "kubeconfig" in options:
        context = kubeconfig.load(options["kubeconfig"], options.get("context"))
    elif "host" in options:
        context = Context()
    else:
        context = _ambient(options.get("context"), environ)
    if "proxy" in options:
        options.setdefault("no_proxy", proxies.variable(environ, "no_proxy"))
    _override(context, options)
    context.cluster["server"] = _server(context, options)
    if context.cluster["server"].startswith("http:"):
        _guard_credentials(context, options)
    return context


def _from_variables(environ: Mapping[str, str]) -> Object:
    found: Object = {
        option: environ["K8S_AUTH_" + name]
        for option, names in _VARIABLES.items()
        for name in names
        if environ.get("K8S_AUTH_" + name)
    }
    if "validate_certs" in found:
        found["validate_certs"] = found["validate_certs"].lower() not in ("false", "no", "off", "0", "n", "f")
    if "impersonate_groups" in found:
        found["impersonate_groups"] = found["impersonate_groups"].split(",")
    return found


def _ambient(context: str | None, environ: Mapping[str, str]) -> Context:
    usual = os.path.expanduser("~/.kube/config")
    if environ.get("KUBECONFIG") or os.path.exists(usual):
        return kubeconfig.load(environ.get("KUBECONFIG") or usual, context)
    host = environ.get("KUBERNETES_SERVICE_HOST")
    if context or not host or not os.path.exists(_IN_POD + "token"):
        wanted = f"holds the context {context}" if context else "says which cluster to use"
        raise KnopsError(f"No kubeconfig {wanted}", "set kubeconfig, or host and api_key, or the variable KUBECONFIG")
    namespace = "default"
    with contextlib.suppress(OSError), open(_IN_POD + "namespace", encoding="utf-8") as file:
        namespace = file.read().strip()
    server = f"https://{f'[{host}]' if ':' in host else host}:{environ.get('KUBERNETES_SERVICE_PORT', '443')}"
    cluster = {"server": server, "certificate-authority": _IN_POD + "ca.crt"}
    return Context(None, namespace, cluster, {"tokenFile": _IN_POD + "token"})


def _override(context: Context, options: Object) -> None:
    if "api_key" in options:
        context.user = {"token": options["api_key"]}
    if "impersonate_user" in options:
        # These describe the kubeconfig's user, and not the task's.
        context.user.pop("as-uid", None)
        context.user.pop("as-user-extra", None)
    if "validate_certs" in options:
        context.cluster["insecure-skip-tls-verify"] = not options["validate_certs"]
    for option, entry, name in (
        ("host", context.cluster, "server"),
        ("ca_cert", context.cluster, "certificate-authority"),
        ("proxy", context.cluster, "proxy-url"),
        ("no_proxy", context.cluster, "no-proxy"),
        ("client_cert", context.user, "client-certificate"),
        ("client_key", context.user, "client-key"),
        ("impersonate_user", context.user, "as"),
        ("impersonate_groups", context.user, "as-groups"),
    ):
        if option in options:
            entry[name] = options[option]
            entry.pop(name + "-data", None)


def _server(context: Context, options: Object) -> str:
    server = str(context.cluster.get("server") or "").strip().rstrip("/")
    scheme, separator, rest = server.partition("://")
    if not separator:
        # kubectl takes a bare address for http. Where anything speaks of TLS or credentials, that cannot be meant.
        is_secure = any(map(context.user.get, _CREDENTIALS + _CERTIFICATES)) or any(map(context.cluster.get, _TLS))
        scheme, rest = "https" if is_secure or "host" in options else "http", server
    server = f"{scheme.lower()}://{rest}"
    try:
        parts = urlsplit(server)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise KnopsError(
            "The cluster's address is no URL", "set host, or the kubeconfig's server, to https://HOST:PORT"
        )
    return server


def _guard_credentials(context: Context, options: Object) -> None:
    """Like kubectl, send no credentials without encryption, unless the task itself names the host or the token."""
    address = shown(context.cluster["server"])
    for name in _CERTIFICATES:
        context.user.pop(name, None)
    if not any(map(context.user.get, _CREDENTIALS)):
        return
    if "host" in options or "api_key" in options:
        context.warnings.append(f"The credentials for {address} are sent without encryption. Use an https:// address.")
        return
    for name in _CREDENTIALS:
        context.user.pop(name, None)
    context.warnings.append(
        f"The credentials of context {context.name} are not sent, since {address} is not encrypted. "
        "If the server needs them, use an https:// address, or name this one in the option host."
    )


def shown(url: str) -> str:
    """A URL without the password that it may hold."""
    scheme, _separator, rest = url.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2]}"
