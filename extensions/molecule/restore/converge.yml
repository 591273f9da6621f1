# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Converge
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Restore where the namespace was
      ansible.builtin.import_role:
        name: knops.knative.migrate
        tasks_from: restore
      vars:
        migrate_file: "{{ scratch }}/files/services.yaml"
        migrate_target_kubeconfig: "{{ source_kubeconfig }}"
