# SPDX-License-Identifier: GPL-3.0-or-later
"""Use and refresh an OIDC ID token. The kubernetes package sends the expired one when the refresh fails."""

from __future__ import annotations

import base64
import json
import math
import os
import re
import time
from typing import Any
from urllib.parse import quote_plus, urlencode, urljoin

from ..._core.errors import KnopsError
from ..._core.objects import Object
from ..notices import Notices
from ..transport import Dropped, Transport
from . import saved_tokens
from .credential import Credential, basic, bearer
from .kubeconfig import Context

_MARGIN_SECONDS = 10.0
_REPLY_SECONDS = 20
_REDIRECTS = 5
_AUTHORITY = "idp-certificate-authority"


def credential(context: Context, notices: Notices) -> Credential:
    config = context.user["auth-provider"].get("config")
    if not isinstance(config, dict):
        raise _failure(context, "it has no config")
    if not _is_fresh(config):
        # A refresh token may work only once. So nobody else may spend it meanwhile, and the new one must be saved.
        with saved_tokens.locked(context) as unwritable:
            config.update(saved_tokens.read(context))
            if not _is_fresh(config):
                tokens = _refresh(context, config)
                is_replaced = tokens.get("refresh-token", config["refresh-token"]) != config["refresh-token"]
                config.update(tokens)
                if (problem := unwritable or saved_tokens.save(context, tokens)) and is_replaced:
                    notices.warn(
                        f"The new refresh token of context {context.name} is not saved, since {problem}. If the old "
                        "one worked only once, log in again, and give the path of a kubeconfig that can be written."
                    )
                if "id-token" not in tokens:
                    raise _failure(context, "the provider sent no id_token", "Log in again, with the scope openid")
    expires_at = _expiry(config)
    renew_at = max(expires_at - _MARGIN_SECONDS, time.time() + 1)
    return Credential(bearer(config["id-token"]), renew_at=renew_at, expires_at=expires_at)


def _is_fresh(config: Object) -> bool:
    return time.time() + _MARGIN_SECONDS < _expiry(config)


def _expiry(config: Object) -> float:
    try:
        _header, claims, _signature = config["id-token"].split(".")
        return float(json.loads(base64.urlsafe_b64decode(claims + "==")).get("exp", math.inf))
    except (LookupError, ValueError, TypeError, AttributeError):
        return 0.0


def _refresh(context: Context, config: Object) -> dict[str, str]:
    """The new tokens, under the kubeconfig's names."""
    for name in ("refresh-token", "idp-issuer-url", "client-id"):
        if not config.get(name):
            raise _failure(context, f"it has no valid id-token and no {name}")
    endpoint = _token_endpoint(context, config)
    client, secret = str(config["client-id"]), str(config.get("client-secret") or "")
    form = {"grant_type": "refresh_token", "refresh_token": config["refresh-token"]}
    header = basic(quote_plus(client).encode(), quote_plus(secret).encode())
    # Providers differ in where they want the client's name. Like kubectl, try the header and then the form.
    response, reply = _ask(context, config, endpoint, form, header)
    if response.status != 200 or reply.get("error"):
        named = {"client_id": client, "client_secret": secret} if secret else {"client_id": client}
        second = _ask(context, config, endpoint, form | named)
        # A provider that wants the header has told the real reason the first time.
        if second[1].get("error") != "invalid_client":
            response, reply = second
    if response.status != 200 or reply.get("error"):
        # Only the error's code is shown: its description may quote the token.
        code = f" ({reply['error']})" if re.fullmatch(r"[a-z]+(_[a-z]+)+", str(reply.get("error"))) else ""
        raise _failure(context, f"the provider answers {response.status}{code}")
    tokens = {"id-token": reply.get("id_token"), "refresh-token": reply.get("refresh_token")}
    return {name: token for name, token in tokens.items() if token and isinstance(token, str)}


def _token_endpoint(context: Context, config: Object) -> str:
    url = str(config["idp-issuer-url"]).rstrip("/") + "/.well-known/openid-configuration"
    for _redirect in range(_REDIRECTS):
        response, reply = _ask(context, config, url)
        if not (location := response.get_redirect_location()):
            break
        url = urljoin(url, location)
    if response.status != 200 or not reply.get("token_endpoint"):
        raise _failure(context, f"the provider names no token endpoint ({response.status})", "Check idp-issuer-url")
    return str(reply["token_endpoint"])


def _ask(
    context: Context, config: Object, url: str, form: Object | None = None, authorization: str | None = None
) -> tuple[Any, Object]:
    """A GET, or with a form a POST. The response, and its body where that is a JSON object."""
    server = {
        "server": url,
        "certificate-authority": _authority_file(context, config),
        "certificate-authority-data": config.get(_AUTHORITY + "-data"),
    }
    method, body, headers = "GET", None, {"Accept": "application/json"}
    if form:
        method, body = "POST", urlencode(form).encode()
        headers["Content-Type"] = "application/x-www-form-urlencoded"
    way_out = f"Check idp-issuer-url and the network, and that {_AUTHORITY} names the provider's authority"
    try:
        with Transport(Context(cluster=server)) as transport, transport.reading():
            response = transport.send(method, "", body, headers, Credential(authorization), _REPLY_SECONDS)
            data = response.read()
    except Dropped as error:
        raise _failure(context, f"the provider cannot be reached ({error})", way_out) from None
    except KnopsError as error:
        raise _failure(context, error.cause[0].lower() + error.cause[1:], way_out) from None
    try:
        reply = json.loads(data)
    except ValueError:
        reply = None
    return response, reply if isinstance(reply, dict) else {}


def _authority_file(context: Context, config: Object) -> str | None:
    # kubectl starts this path at its working folder. A module has another, so the kubeconfig's folder counts too.
    if not config.get(_AUTHORITY):
        return None
    path = str(config[_AUTHORITY])
    return path if os.path.exists(path) or not context.user_file else str(context.user_file.parent / path)


def _failure(context: Context, why: str, way_out: str = "Log in again") -> KnopsError:
    return KnopsError(f"The auth-provider of context {context.name} gave no token: {why}", way_out)
