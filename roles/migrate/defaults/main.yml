# SPDX-License-Identifier: GPL-3.0-or-later
---
# Empty means "not set", as it does in a survey: the module's own default then counts.

migrate_source_kubeconfig: ""
migrate_source_context: ""
migrate_source: ""
migrate_target_kubeconfig: ""
migrate_target_context: ""
migrate_target: ""

migrate_file: ""
migrate_git_repository: ""
migrate_git_version: ""
migrate_report: ""

migrate_namespaces: ""
migrate_names: ""
migrate_exclude: ""
migrate_label_selectors: ""
migrate_query: ""

migrate_all_namespaces: ""
migrate_revisions: ""
migrate_include: ""

migrate_layout: ""
migrate_format: ""
migrate_recipients: ""
migrate_plaintext_secrets: ""
migrate_identity: ""

migrate_namespace_map: ""
migrate_name_map: ""
migrate_image_map: ""
migrate_domain_map: ""
migrate_patches: ""
migrate_pin_digests: ""
migrate_on_operator_owned: ""

migrate_create_namespace: ""
migrate_on_conflict: ""
migrate_overwrite: ""
migrate_start_pods: ""
migrate_wait: ""
migrate_wait_timeout: ""
migrate_max_failures: ""
migrate_concurrency: ""
migrate_max_waiting: ""
migrate_verify: ""

migrate_strict: ""
