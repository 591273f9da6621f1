# SPDX-License-Identifier: GPL-3.0-or-later
---
- name: Deploy the code and wait until it is served
  ansible.builtin.shell:
    cmd: |
      set -e
      {{ kubectl }} patch ksvc {{ service }} --type=merge --patch={{ manifest | to_json | quote }} ||
        {{ kubectl }} create --filename=-
      {{ kubectl }} wait ksvc/{{ service }} --for=jsonpath='{.status.traffic[-1].revisionName}'={{ revision }} --timeout=300s
      {{ kubectl }} wait ksvc/{{ service }} --for=condition=Ready --timeout=300s
    stdin: "{{ manifest | to_json }}"
  vars:
    kubectl: "{{ deploy.at | default(at_source) }}"
    service: "{{ deploy.name | default('cart') }}"
    revision: "{{ service }}-{{ '%05d' % deploy.number | int }}"
    manifest:
      apiVersion: serving.knative.dev/v1
      kind: Service
      metadata:
        name: "{{ service }}"
      spec:
        template:
          spec:
            containers:
              - image: "{{ test_image }}"
                env:
                  - name: TARGET
                    value: "{{ deploy.code }}"
        traffic: "{{ deploy.traffic | default([{'latestRevision': true, 'percent': 100}]) }}"
  changed_when: true
