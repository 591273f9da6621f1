# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  format:
    description:
      - V(bundle) is this collection's backup, and the only format that keeps everything.
      - V(kn) is what C(kn service import) reads. A file holds one Service.
      - V(replay) is a List for C(kubectl apply). Its header says how to apply it.
      - V(manifests) is plain objects for git. With O(layout=tree) it is a folder for C(kubectl apply -k).
    type: str
    choices: [bundle, kn, replay, manifests]
    default: bundle
  layout:
    description: V(tree) writes C(NAMESPACE/NAME.yaml) for each Service, and touches only the files that change.
    type: str
    choices: [file, tree]
    default: file
  recipients:
    description: The age or SSH public keys to seal Secrets for. This needs the Python package pyrage.
    type: list
    elements: str
  plaintext_secrets:
    description: Write Secrets unsealed, where no O(recipients) are given.
    type: bool
    default: false
"""
