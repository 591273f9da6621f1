# SPDX-License-Identifier: GPL-3.0-or-later
"""One namespace on its way from the source to the target, with a log of what the target is sent."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from tests.cluster.api import VERSIONS
from tests.support import judge, modules
from tests.support.knative import Cluster
from tests.support.proxy import Proxy
from tests.support.recorder import Recorder


def thing(kind, name, metadata=None, **fields):
    metadata = {"name": name, **(metadata or {})}
    return {"apiVersion": VERSIONS.get(kind, "v1"), "kind": kind, "metadata": metadata, **fields}


def outcomes(result, part="services"):
    return {entry["name"]: entry["outcome"] for entry in result[part]}


def said(result):
    return "\n".join(result["warnings"])


@dataclass
class Move:
    source: Cluster
    target: Cluster
    namespace: str
    link: Proxy
    recorder: Recorder
    folder: Path

    def options(self, **given):
        """Straight from the source, unless a file is given."""
        live = {"source": {"kubeconfig": self.source.kubeconfig}, "namespaces": [self.namespace]}
        return {"kubeconfig": self.link.kubeconfig, **({} if "src" in given else live), **given}

    def run(self, **options):
        """An import that must pass, and that kn_verify must agree with."""
        return modules.succeed("kn_import", **self.options(**{"verify": True, "wait_timeout": 180, **options}))

    def fail(self, **options):
        return modules.fail("kn_import", **self.options(**{"wait_timeout": 180, **options}))

    def refused(self, **options):
        """The message of an import that must fail before any write."""
        self.link.reset()
        result = self.fail(**options)
        assert (result["changed"], self.link.writes) == (False, [])
        return result["msg"]

    def assert_settled(self, **options):
        self.link.reset()
        result = self.run(**options)
        assert (result["changed"], self.link.writes) == (False, [])
        return result

    def assert_only_noted(self, **options):
        """After an edit at the target that the source agrees with, an import only notes that the two agree again."""
        result = self.run(on_target_changed="fail", **options)
        assert [entry["changes"] for entry in result["services"]] == [["record its origin, and which tool deploys it"]]
        self.assert_settled(**options)

    def differences(self, **options):
        return modules.succeed("kn_verify", **self.options(strict=False, **options))["differences"]

    def backup(self, **options):
        dest = self.folder / f"backup-{secrets.token_hex(2)}.yaml"
        options = {"kubeconfig": self.source.kubeconfig, "namespaces": [self.namespace], "dest": dest, **options}
        modules.succeed("kn_export", **options)
        return options["dest"]

    def assert_restored(self, name="app", expected=None, **expectations):
        expected = expected or self.source
        judge.assert_restored(expected, self.target, self.namespace, name, **{"recorder": self.recorder} | expectations)
