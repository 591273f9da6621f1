# SPDX-License-Identifier: GPL-3.0-or-later
---
all:
  hosts:
    localhost:
  children:
    regions:
      hosts:
        eu:
        us:
      vars:
        region_namespace: "{{ test_namespace }}-{{ inventory_hostname }}"
        migrate_namespace_map: "{{ {test_namespace: region_namespace} }}"
  vars:
    ansible_connection: local
    ansible_pipelining: true
    ansible_python_interpreter: "{{ ansible_playbook_python }}"

    source_kubeconfig: "{{ lookup('ansible.builtin.env', 'SOURCE_KUBECONFIG') }}"
    target_kubeconfig: "{{ lookup('ansible.builtin.env', 'TARGET_KUBECONFIG') }}"
    scenario: "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"
    scratch: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}"
    test_namespace: knops-molecule-{{ scenario }}
    # Knative looks up no image under dev.local.
    test_image: dev.local/app:1
    # A file or folder to apply instead of the sample Service.
    test_manifests: ""

    migrate_source_kubeconfig: "{{ source_kubeconfig }}"
    migrate_target_kubeconfig: "{{ target_kubeconfig }}"
    migrate_namespaces: "{{ test_namespace }}"

    at_source: kubectl --kubeconfig={{ source_kubeconfig | quote }} --namespace={{ test_namespace }}
    at_target: kubectl --kubeconfig={{ target_kubeconfig | quote }} --namespace={{ test_namespace }}
    # A line for each Service: its name, whether it is Ready, and what it serves.
    get_splits: >-
      get ksvc --output=jsonpath='{range .items[*]}{.metadata.name} {.status.conditions[?(@.type=="Ready")].status}{range
      .status.traffic[*]} {.revisionName}={.percent}/{.tag}{end}{"\n"}{end}'
    # A line for each Revision of the sample: its name, and which code it is.
    get_code: >-
      get revisions --selector=serving.knative.dev/service=cart
      --output=jsonpath='{range .items[*]}{.metadata.name}={.spec.containers[0].env[0].value}{"\n"}{end}'
