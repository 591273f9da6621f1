"""Real registries on loopback, and small images for them."""

import base64
import gzip
import hashlib
import io
import json
import os
import tarfile
from contextlib import contextmanager, suppress

import urllib3

from tests.cluster.processes import Processes, free_ports
from tests.cluster.programs import program

OCI = "application/vnd.oci.image"
MANIFEST, INDEX = f"{OCI}.manifest.v1+json", f"{OCI}.index.v1+json"
USER = "robot"
# The registry takes only bcrypt, which Python lacks.
HASHES = {
    "old-registry-password": "$2b$04$ltpyKQwql5F4K5IpFR6sDOyYe8mXRzs3OD6u/q6ua/E4G2WeMq1du",
    "new-registry-password": "$2b$04$2y1yOeBX65Jmrn/X6DciZenbNOYATALkZTbMZ..2bDupSgO6iTYlu",
}


def digest_of(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


def skopeo_environment(folder):
    """Variables under which skopeo is found, and knows no login but those in FOLDER/auth.json."""
    path = f"{program('skopeo').parent}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "REGISTRY_AUTH_FILE": str(folder / "auth.json")}


class Registry:
    def __init__(self, address, password, log):
        self.address, self.password, self._log = address, password, log
        self.auth = base64.b64encode(f"{USER}:{password}".encode()).decode()
        self.login = {address: {"auth": self.auth}}

    def request(self, method, path, body=None, content_type="application/octet-stream"):
        headers = {"Content-Type": content_type, "Accept": f"{MANIFEST}, {INDEX}"}
        if self.password:
            headers["Authorization"] = f"Basic {self.auth}"
        url = path if path.startswith("http") else f"http://{self.address}/v2/{path}"
        return urllib3.request(method, url, body=body, headers=headers, retries=False)

    def push(self, name, content, platforms=("amd64",)):
        """Point "repository:tag" at an image made of the content, and return its digest."""
        repository, tag = name.split(":")
        manifests = {platform: self._manifest(repository, content, platform) for platform in platforms}
        if len(platforms) == 1:
            return self._put(repository, tag, manifests[platforms[0]])["digest"]
        entries = [
            self._put(repository, None, manifest) | {"platform": {"os": "linux", "architecture": platform}}
            for platform, manifest in manifests.items()
        ]
        return self._put(repository, tag, {"schemaVersion": 2, "mediaType": INDEX, "manifests": entries})["digest"]

    def digest(self, name):
        """What "repository:tag" or "repository@digest" resolves to, or None."""
        repository, reference = name.split("@" if "@" in name else ":")
        reply = self.request("GET", f"{repository}/manifests/{reference}")
        assert reply.status in (200, 404), reply.data
        return digest_of(reply.data) if reply.status == 200 else None

    def pull(self, repository, digest):
        """{platform: content}, read from the layers as a node would."""
        manifest = self.request("GET", f"{repository}/manifests/{digest}").json()
        if manifest["mediaType"] == INDEX:
            return {k: v for entry in manifest["manifests"] for k, v in self.pull(repository, entry["digest"]).items()}
        config = self.request("GET", f"{repository}/blobs/{manifest['config']['digest']}").json()
        layer = self.request("GET", f"{repository}/blobs/{manifest['layers'][0]['digest']}").data
        with tarfile.open(fileobj=io.BytesIO(layer)) as files:
            return {config["architecture"]: files.extractfile(config["architecture"]).read().decode()}

    def lose(self, repository, index, *platforms):
        """Make it a partial mirror, which has the index without these platforms' images."""
        for entry in self.request("GET", f"{repository}/manifests/{index}").json()["manifests"]:
            if entry["platform"]["architecture"] in platforms:
                assert self.request("DELETE", f"{repository}/manifests/{entry['digest']}").status == 202

    def writes(self):
        """The lines of the access log in which skopeo wrote something."""
        lines = self._log.read_text().splitlines()
        return [
            line for line in lines if "skopeo/" in line and any(f'"{m} /' in line for m in ("PUT", "POST", "PATCH"))
        ]

    def is_up(self):
        with suppress(urllib3.exceptions.HTTPError):
            return self.request("GET", "").status == 200

    def _manifest(self, repository, content, platform):
        layer = io.BytesIO()
        with tarfile.open(fileobj=layer, mode="w") as files:
            entry = tarfile.TarInfo(platform)
            entry.size = len(content)
            files.addfile(entry, io.BytesIO(content.encode()))
        rootfs = {"type": "layers", "diff_ids": [digest_of(layer.getvalue())]}
        config = json.dumps({"os": "linux", "architecture": platform, "rootfs": rootfs}).encode()
        return {
            "schemaVersion": 2,
            "mediaType": MANIFEST,
            "config": self._blob(repository, f"{OCI}.config.v1+json", config),
            "layers": [self._blob(repository, f"{OCI}.layer.v1.tar+gzip", gzip.compress(layer.getvalue(), mtime=0))],
        }

    def _blob(self, repository, media_type, content):
        place = self.request("POST", f"{repository}/blobs/uploads/").headers["Location"]
        reply = self.request("PUT", f"{place}&digest={digest_of(content)}", content)
        assert reply.status == 201, reply.data
        return {"mediaType": media_type, "digest": digest_of(content), "size": len(content)}

    def _put(self, repository, tag, manifest):
        body = json.dumps(manifest).encode()
        reply = self.request("PUT", f"{repository}/manifests/{tag or digest_of(body)}", body, manifest["mediaType"])
        assert reply.status == 201, reply.data
        return {"mediaType": manifest["mediaType"], "digest": digest_of(body), "size": len(body)}


@contextmanager
def serve(folder, password=None):
    """A running Registry that speaks plain HTTP. The password is one of HASHES."""
    folder.mkdir(parents=True, exist_ok=True)
    address = f"127.0.0.1:{free_ports(1)[0]}"
    settings = {
        "version": "0.1",
        "log": {"level": "error"},
        "storage": {"filesystem": {"rootdirectory": str(folder / "data")}, "delete": {"enabled": True}},
        "http": {"addr": address, "secret": "for-tests"},
    }
    if password:
        (folder / "htpasswd").write_text(f"{USER}:{HASHES[password]}\n")
        settings["auth"] = {"htpasswd": {"realm": "tests", "path": str(folder / "htpasswd")}}
    (folder / "config.json").write_text(json.dumps(settings))
    with Processes(folder) as processes:
        # With no variables, since it takes REGISTRY_AUTH_FILE, which is meant for skopeo, as a setting.
        processes.start("registry", "env", "-i", program("docker-registry"), "serve", folder / "config.json")
        registry = Registry(address, password, folder / "registry.log")
        processes.wait(registry.is_up, "the registry")
        yield registry
