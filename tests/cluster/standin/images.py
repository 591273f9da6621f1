"""Resolve an image's tag to a digest."""

import aiohttp

UNRESOLVED = ("dev.local", "ko.local", "kind.local")
LOOPBACK = ("127.0.0.1", "localhost")
# A real registry hides the formats that a client does not ask for.
ACCEPT = {"Accept": "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json"}


class Missing(Exception):
    pass


async def resolve(image):
    """The image by digest, or "" where its registry is one that Knative does not ask."""
    if "@" in image:
        return image
    host, _, path = image.partition("/")
    if host in UNRESOLVED:
        return ""
    if host.partition(":")[0] not in LOOPBACK:
        raise Missing(f"Cannot look up {image}: the stand-in asks only registries on loopback.")
    repository, _, tag = path.partition(":")
    try:
        url = f"http://{host}/v2/{repository}/manifests/{tag or 'latest'}"
        async with aiohttp.request("HEAD", url, headers=ACCEPT, raise_for_status=True) as reply:
            return f"{host}/{repository}@{reply.headers['Docker-Content-Digest']}"
    except aiohttp.ClientError as error:
        raise Missing(f"Cannot look up {image}: {error}") from error
