"""The two admission endpoints that the API server calls."""

import base64
import json
import ssl

from aiohttp import web

from tests.cluster.standin import defaults, eventing, rules
from tests.cluster.standin.cache import Refused
from tests.cluster.standin.objects import SERVICE, annotations, labels


async def serve(cache, home, port):
    app = web.Application(client_max_size=2**23)
    app.add_routes(
        [web.post("/default", _endpoint(cache, _default)), web.post("/validate", _endpoint(cache, _validate))]
    )
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(home / "server.pem")
    await web.TCPSite(runner, "127.0.0.1", port, ssl_context=tls).start()


def _endpoint(cache, decide):
    async def handle(http_request):
        review = await http_request.json()
        request = review.pop("request")
        try:
            response = await decide(cache, request)
        except (AttributeError, KeyError, TypeError) as error:
            response = _refusal(f"cannot decode the object: {error!r}")
        return web.json_response(review | {"response": {"uid": request["uid"], "allowed": True} | response})

    return handle


def _refusal(message):
    return {"allowed": False, "status": {"code": 400, "reason": "BadRequest", "message": message}}


async def _default(cache, request):
    obj = request["object"]
    settings = cache.settings("config-defaults", request["namespace"])
    defaults.apply(obj, request["oldObject"], request["userInfo"]["username"], settings)
    if obj["kind"] == "Service":
        eventing.inject(cache, obj, request["namespace"])
    patch = [{"op": "add", "path": "/spec", "value": obj["spec"]}]
    if annotations(obj):
        patch.append({"op": "add", "path": "/metadata/annotations", "value": annotations(obj)})
    return {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}


async def _validate(cache, request):
    obj, old = request["object"], request["oldObject"]
    if problems := list(rules.problems(obj, old, cache.settings)):
        return _refusal("validation failed: " + "\n".join(problems))
    starts_pods = obj["kind"] == "Service" or (obj["kind"] == "Configuration" and SERVICE not in labels(obj))
    if request["dryRun"] and starts_pods:
        try:
            await cache.create("Pod", _pod(obj, request["namespace"]), dryRun="All")
        except Refused as error:
            return _refusal(f"validation callback failed: dry run failed with {error}: spec.template")
    return {"warnings": list(rules.warnings(obj, old))}


def _pod(obj, namespace):
    """The API server ignores those of the template's fields that a Pod does not have."""
    spec = obj["spec"]["template"]["spec"]
    # Probes are the queue-proxy's business, and their port 0 is not valid in a Pod.
    containers = [{key: value for key, value in c.items() if not key.endswith("Probe")} for c in spec["containers"]]
    metadata = {"generateName": "dry-run-", "namespace": namespace}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec | {"containers": containers}}
