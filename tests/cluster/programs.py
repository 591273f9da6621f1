"""Find etcd and the Kubernetes programs, or fetch them from conda-forge into a cache."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock

PACKAGES = {"kubernetes-server": "1.34.3", "kubernetes-client": "1.34.3", "etcd": "3.4.16"}


def cache():
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "knops-knative"


def program(name):
    """The path of etcd, kube-apiserver, kube-controller-manager or kubectl."""
    assets = os.environ.get("KUBEBUILDER_ASSETS")
    if assets and (Path(assets) / name).is_file():
        return Path(assets) / name
    return _installed() / "bin" / name


def _installed():
    prefix = cache() / "-".join(PACKAGES.values())
    cache().mkdir(parents=True, exist_ok=True)
    with FileLock(cache() / "lock"):
        if not (prefix / "complete").exists():
            print(f"Fetching Kubernetes and etcd from conda-forge into {prefix}", file=sys.stderr, flush=True)
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(prefix))
            (prefix / "complete").touch()
    return prefix


async def _install(prefix):
    import rattler  # Slow to load, and needed once.

    records = await rattler.solve(
        ["conda-forge"],
        [f"{name}=={version}" for name, version in PACKAGES.items()],
        gateway=rattler.Gateway(cache_dir=cache() / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache() / "packages", show_progress=False)
