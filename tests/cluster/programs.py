"""Find the programs that the tests run, and fetch them into a cache when they are first needed."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

# Packages of conda-forge. Each set has a folder of its own, so a new version of one leaves the others alone.
KUBERNETES = {"kubernetes-server": "1.34.3", "kubernetes-client": "1.34.3", "etcd": "3.4.16"}
TOOLS = {"caddy": {"caddy": "2.11.2"}, "helm": {"kubernetes-helm": "4.2.0"}, "skopeo": {"skopeo": "1.22.0"}}
# The CNCF's Distribution registry, under its Debian name. conda-forge has no registry server.
REGISTRY = "docker-registry"
# Programs, with the Debian package of each.
DEBIAN = {
    REGISTRY: REGISTRY,
    "age-keygen": "age",
    "hey": "hey",
    "promtool": "prometheus",
    "prometheus-pushgateway": "prometheus-pushgateway",
}


def cache():
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "knops-knative"


def needed():
    """The names of the programs that a whole run of the tests uses."""
    control_plane = [] if os.environ.get("SOURCE_KUBECONFIG") else ["etcd", "kube-apiserver", "kube-controller-manager"]
    return [*control_plane, *TOOLS, *DEBIAN]


def program(name):
    """The path of etcd, kube-apiserver, kube-controller-manager, kubectl, or one of TOOLS or DEBIAN."""
    if name in DEBIAN:
        return Path(shutil.which(name) or _fetched(DEBIAN[name], _from_debian, DEBIAN[name]) / "usr/bin" / name)
    if name in TOOLS:
        return _fetched("-".join([name, *TOOLS[name].values()]), _from_conda_forge, TOOLS[name]) / "bin" / name
    assets = os.environ.get("KUBEBUILDER_ASSETS")
    if assets and (Path(assets) / name).is_file():
        return Path(assets) / name
    return _fetched("-".join(KUBERNETES.values()), _from_conda_forge, KUBERNETES) / "bin" / name


def _fetched(folder, fetch, what):
    prefix = cache() / folder
    if (prefix / "complete").exists():
        return prefix
    cache().mkdir(parents=True, exist_ok=True)
    with FileLock(cache() / "lock"):
        if not (prefix / "complete").exists():
            shutil.rmtree(prefix, ignore_errors=True)
            fetch(what, prefix)
            (prefix / "complete").touch()
    return prefix


def _from_conda_forge(packages, prefix):
    import rattler  # Slow to load, and needed once.

    async def install():
        records = await rattler.solve(
            ["conda-forge"],
            [f"{name}=={version}" for name, version in packages.items()],
            gateway=rattler.Gateway(cache_dir=cache() / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache() / "packages", show_progress=False)

    print(f"Fetching {', '.join(packages)} from conda-forge into {prefix}", file=sys.stderr, flush=True)
    asyncio.run(install())


def _from_debian(package, prefix):
    """Unpack the package. Installing it would need root, and would start a server that is open to the network."""
    if not shutil.which("apt-get"):
        raise RuntimeError(
            f"The tests need {package}, which can be fetched only on Debian and Ubuntu. "
            f"Install it, and put these programs on PATH: {', '.join(DEBIAN)}."
        )
    print(f"Fetching {package} with apt-get into {prefix}", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        if os.getuid() == 0:
            shutil.chown(folder, "_apt")  # The user that apt downloads as.
        (Path(folder) / "lists/partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}"]
        subprocess.run([*apt, "update"], check=True, stdout=sys.stderr)
        subprocess.run([*apt, "download", package], check=True, stdout=sys.stderr, cwd=folder)
        subprocess.run(["dpkg-deb", "--extract", *Path(folder).glob("*.deb"), prefix], check=True)
