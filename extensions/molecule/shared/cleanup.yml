# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Clean up
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Delete the namespaces that the scenario made
      ansible.builtin.command: "{{ item }} delete namespaces --selector=knops-molecule={{ test_namespace }} --wait=false"
      loop: ["{{ at_source }}", "{{ at_target }}"]
      # Without one, kubectl would go to the developer's own cluster.
      when: source_kubeconfig is file and target_kubeconfig is file
      changed_when: true

    - name: Delete the scenario's files
      ansible.builtin.file:
        path: "{{ scratch }}/files"
        state: absent
