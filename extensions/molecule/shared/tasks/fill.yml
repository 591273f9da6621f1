# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Require two clusters
  ansible.builtin.assert:
    that: "[source_kubeconfig, target_kubeconfig] | select('abs') | select('file') | list | length == 2"
    fail_msg: Set SOURCE_KUBECONFIG and TARGET_KUBECONFIG to the absolute paths of two kubeconfigs.
    quiet: true

- name: Wait until the namespaces of an earlier run are gone
  ansible.builtin.command: "{{ item }} delete namespaces --selector=knops-molecule={{ test_namespace }} --timeout=600s"
  loop: ["{{ at_source }}", "{{ at_target }}"]
  changed_when: false

- name: Require a namespace that nobody uses
  ansible.builtin.command: "{{ item }} get namespace {{ test_namespace }} --ignore-not-found --output=name"
  loop: ["{{ at_source }}", "{{ at_target }}"]
  register: taken
  failed_when: taken.rc != 0 or taken.stdout != ''
  changed_when: false

# The import copies the label to the target, and the clean-up goes by it.
- name: Create the namespace
  ansible.builtin.command:
    cmd: "{{ at_source }} create --filename=-"
    stdin: "{{ manifest | to_json }}"
  vars:
    manifest:
      apiVersion: v1
      kind: Namespace
      metadata:
        name: "{{ test_namespace }}"
        labels:
          knops-molecule: "{{ test_namespace }}"
  changed_when: true

- name: Wait for its ServiceAccount
  ansible.builtin.command: "{{ at_source }} wait --for=create serviceaccount/default --timeout=60s"
  changed_when: false

- name: Deploy the sample three times, and split its traffic
  ansible.builtin.include_tasks: deploy.yml
  loop:
    - {number: 1, code: one}
    - {number: 2, code: two}
    - number: 3
      code: three
      traffic:
        - {revisionName: cart-00001, percent: 70, tag: stable}
        - {latestRevision: true, percent: 30}
  loop_control:
    loop_var: deploy
  when: not test_manifests

- name: Apply the given manifests
  ansible.builtin.command: "{{ at_source }} {{ item }}"
  loop:
    - apply --filename={{ test_manifests | quote }}
    - wait --for=condition=Ready ksvc --all --timeout=300s
  when: test_manifests | length > 0
  changed_when: true
