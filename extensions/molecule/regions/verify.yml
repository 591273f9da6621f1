# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Verify
  hosts: regions
  gather_facts: false
  tasks:
    - name: Read the region
      ansible.builtin.command: "{{ at_target }} --namespace={{ region_namespace }} {{ item }}"
      loop: ["{{ get_splits }}", "{{ get_code }}"]
      register: found
      changed_when: false

    - name: Require only the latest code, with all traffic and no tag, and a report of the region's own
      ansible.builtin.assert:
        that:
          - found.results[0].stdout == 'cart True cart-00003=100/'
          - found.results[1].stdout == 'cart-00003=three'
          - report.services[0].namespace == region_namespace
      vars:
        report: "{{ lookup('ansible.builtin.file', scratch ~ '/files/report-' ~ inventory_hostname ~ '.json') | from_json }}"
