# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Converge
  hosts: regions
  gather_facts: false
  tasks:
    - name: Make a folder for the reports
      ansible.builtin.file:
        path: "{{ scratch }}/files"
        state: directory
        mode: "0700"

    - name: Promote
      ansible.builtin.import_role:
        name: knops.knative.migrate
      vars:
        migrate_traffic: latest
        migrate_report: "{{ scratch }}/files/report.json"
