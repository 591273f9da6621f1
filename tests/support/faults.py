"""The ways in which the proxy can fail a request."""

import json

THROTTLED, UNAVAILABLE, WEBHOOK, CONFLICT, RESET, LOST_REPLY, EXPIRED = ALL = (
    "throttled",
    "unavailable",
    "webhook",
    "conflict",
    "reset",
    "lost reply",
    "expired",
)
# Not among ALL: no client should try again after it.
FORBIDDEN = "forbidden"

REPLIES = {
    THROTTLED: (429, "TooManyRequests", "Too many requests, please try again later."),
    UNAVAILABLE: (503, "ServiceUnavailable", "the server is currently unable to handle the request"),
    WEBHOOK: (
        500,
        "InternalError",
        'Internal error occurred: failed calling webhook "webhook.serving.knative.dev": context deadline exceeded',
    ),
    CONFLICT: (409, "Conflict", "the object has been modified; please apply your changes to the latest version"),
    EXPIRED: (410, "Expired", "too old resource version"),
    FORBIDDEN: (403, "Forbidden", "the test's proxy refuses this request"),
}


def possible(request):
    """The faults that a real cluster could answer this request with."""
    kinds = [THROTTLED, UNAVAILABLE, RESET]
    if request.is_write:
        kinds.append(LOST_REPLY)
    if request.method in ("POST", "PUT", "PATCH") and "serving.knative.dev" in request.path:
        kinds.append(WEBHOOK)
    if request.method in ("PUT", "PATCH"):
        kinds.append(CONFLICT)
    if request.is_watch or "continue" in request.query:
        kinds.append(EXPIRED)
    return kinds


def reply(fault, request):
    """(status, headers, body)"""
    code, reason, message = REPLIES[fault]
    body = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason}
    body["message"] = message
    if fault == EXPIRED and request.is_watch:
        # A watch has begun with 200 by the time it is found to be too old.
        code, body = 200, {"type": "ERROR", "object": body}
    headers = {"Content-Type": "application/json"} | ({"Retry-After": "1"} if fault == THROTTLED else {})
    return code, headers, json.dumps(body).encode() + b"\n"
