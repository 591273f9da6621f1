# SPDX-License-Identifier: GPL-3.0-or-later
---
# An image of your own that installs this collection gets the same requirements by itself.
# The collection itself comes with the AWX project, so the image holds only what the collection needs.
version: 3
images:
  base_image:
    name: quay.io/centos/centos:stream9
dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core>=2.16
  ansible_runner:
    package_pip: ansible-runner
  python: ../meta/ee-requirements.txt
  system: ../meta/ee-bindep.txt
