# The interface of release 1.1.0, as tests/interface/describe.py found it there. It is a promise: do not edit it.
---
options of kn_convert:
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  with_dependencies: {type: bool, default: false}
  include: {type: list, elements: str, choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings,
        eventing, all]}
  include_kinds: {type: list, elements: str}
  namespace_map: {type: dict}
  name_map: {type: dict}
  image_map: {type: dict}
  domain_map: {type: dict}
  rewrite_references: {type: bool, default: false}
  traffic: {type: str, default: source, choices: [source, latest]}
  patches: {type: list, elements: dict}
  dest: {type: path, required: true}
  layout: {type: str, default: file, choices: [file, tree]}
  format: {type: str, default: bundle, choices: [bundle, kn, replay]}
  src: {type: path, required: true}
  recipients: {type: list, elements: str}
  plaintext_secrets: {type: bool, default: false}
  identity: {type: str, no_log: true}
return values of kn_convert:
  dest: {type: str}
  services: {type: list, elements: dict}
  services.namespace: {type: str}
  services.name: {type: str}
  services.revisions: {type: list, elements: str}
  services.traffic: {type: list, elements: dict}
  summary: {type: dict}
options of kn_diff:
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  with_dependencies: {type: bool, default: false}
  include: {type: list, elements: str, choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings,
        eventing, all]}
  include_kinds: {type: list, elements: str}
  before: {type: path, required: true}
  after: {type: path, required: true}
  identity: {type: str, no_log: true}
return values of kn_diff:
  changes: {type: list, elements: dict}
  changes.namespace: {type: str}
  changes.name: {type: str}
  changes.kind: {type: str}
  changes.change: {type: str}
  changes.field: {type: str}
  changes.before: {type: raw}
  changes.after: {type: raw}
  summary: {type: str}
  trimmed: {type: dict}
options of kn_export:
  kubeconfig: {type: raw}
  context: {type: str}
  host: {type: str}
  api_key: {type: str, no_log: true}
  ca_cert: {type: path}
  client_cert: {type: path}
  client_key: {type: path, no_log: false}
  validate_certs: {type: bool}
  proxy: {type: str}
  no_proxy: {type: str}
  impersonate_user: {type: str}
  impersonate_groups: {type: list, elements: str}
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  with_dependencies: {type: bool, default: false}
  include: {type: list, elements: str, default: [configmaps, serviceaccounts], choices: [configmaps, serviceaccounts,
        secrets, volumeclaims, domainmappings, eventing, all]}
  include_kinds: {type: list, elements: str}
  all_namespaces: {type: bool, default: false}
  revisions: {type: str, default: routed, choices: [routed, all]}
  dest: {type: path}
  layout: {type: str, default: file, choices: [file, tree]}
  format: {type: str, default: bundle, choices: [bundle, kn, replay]}
  report: {type: path}
  progress_file: {type: path}
  recipients: {type: list, elements: str}
  plaintext_secrets: {type: bool, default: false}
return values of kn_export:
  source: {type: str}
  dest: {type: str}
  bundle: {type: dict}
  summary: {type: dict}
  services: {type: list, elements: dict}
options of kn_import:
  kubeconfig: {type: raw}
  context: {type: str}
  host: {type: str}
  api_key: {type: str, no_log: true}
  ca_cert: {type: path}
  client_cert: {type: path}
  client_key: {type: path, no_log: false}
  validate_certs: {type: bool}
  proxy: {type: str}
  no_proxy: {type: str}
  impersonate_user: {type: str}
  impersonate_groups: {type: list, elements: str}
  src: {type: path, excludes: [bundle, source]}
  bundle: {type: dict, excludes: [src, source]}
  all_namespaces: {type: bool, default: false}
  revisions: {type: str, default: routed, choices: [routed, all]}
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  with_dependencies: {type: bool, default: false}
  include: {type: list, elements: str, choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings,
        eventing, all]}
  include_kinds: {type: list, elements: str}
  namespace_map: {type: dict}
  name_map: {type: dict}
  image_map: {type: dict}
  domain_map: {type: dict}
  rewrite_references: {type: bool, default: false}
  traffic: {type: str, default: source, choices: [source, latest]}
  patches: {type: list, elements: dict}
  source: {type: dict, excludes: [src, bundle]}
  source.kubeconfig: {type: raw}
  source.context: {type: str}
  source.host: {type: str}
  source.api_key: {type: str, no_log: true}
  source.ca_cert: {type: path}
  source.client_cert: {type: path}
  source.client_key: {type: path, no_log: false}
  source.validate_certs: {type: bool}
  source.proxy: {type: str}
  source.no_proxy: {type: str}
  source.impersonate_user: {type: str}
  source.impersonate_groups: {type: list, elements: str}
  identity: {type: str, no_log: true}
  pin_digests: {type: bool, default: true}
  on_operator_owned: {type: str, default: skip, choices: [skip, detach, fail]}
  checks: {type: list, elements: dict}
  ingress: {type: str}
  report: {type: path}
  progress_file: {type: path}
  create_namespace: {type: bool, default: true}
  on_conflict: {type: str, default: fail, choices: [fail, rename, skip, replace]}
  origin: {type: str, default: default}
  on_target_changed: {type: str, choices: [overwrite, keep, fail]}
  state: {type: str, default: present, choices: [present, absent]}
  prune: {type: bool, default: false}
  max_prune: {type: int, default: 10}
  expect_plan: {type: str}
  restart_pods: {type: bool, default: false}
  release_holds: {type: bool, default: false}
  images: {type: str, default: skip, choices: [skip, check, copy]}
  insecure_registries: {type: list, elements: str}
  overwrite_tags: {type: bool, default: false}
  overwrite: {type: bool, default: false}
  start_pods: {type: bool, default: true}
  wait: {type: bool, default: true}
  wait_timeout: {type: int, default: 660}
  max_failures: {type: int}
  concurrency: {type: int, default: 16}
  max_waiting: {type: int}
  verify: {type: bool, default: false}
return values of kn_import:
  plan_id: {type: str}
  summary: {type: dict}
  object_summary: {type: dict}
  source: {type: str}
  target: {type: str}
  services: {type: list, elements: dict}
  services.namespace: {type: str}
  services.name: {type: str}
  services.kind: {type: str}
  services.outcome: {type: str}
  services.message: {type: str}
  services.url: {type: str}
  services.source_url: {type: str}
  services.revisions: {type: list, elements: str}
  services.digests: {type: dict}
  services.renamed: {type: dict}
  services.traffic: {type: list, elements: dict}
  services.traffic_before: {type: list, elements: dict}
  services.changes: {type: list, elements: str}
  services.warnings: {type: list, elements: str}
  objects: {type: list, elements: dict}
  unchecked: {type: list, elements: str}
  matches: {type: bool}
  differences: {type: list, elements: dict}
options of kn_info:
  kubeconfig: {type: raw}
  context: {type: str}
  host: {type: str}
  api_key: {type: str, no_log: true}
  ca_cert: {type: path}
  client_cert: {type: path}
  client_key: {type: path, no_log: false}
  validate_certs: {type: bool}
  proxy: {type: str}
  no_proxy: {type: str}
  impersonate_user: {type: str}
  impersonate_groups: {type: list, elements: str}
  src: {type: path, excludes: [bundle]}
  bundle: {type: dict, excludes: [src]}
  all_namespaces: {type: bool, default: false}
  revisions: {type: str, default: routed, choices: [routed, all]}
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  with_dependencies: {type: bool, default: false}
  include: {type: list, elements: str, choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings,
        eventing, all]}
  include_kinds: {type: list, elements: str}
  namespace_map: {type: dict}
  name_map: {type: dict}
  image_map: {type: dict}
  domain_map: {type: dict}
  rewrite_references: {type: bool, default: false}
  traffic: {type: str, default: source, choices: [source, latest]}
  patches: {type: list, elements: dict}
  identity: {type: str, no_log: true}
  pin_digests: {type: bool, default: true}
  on_operator_owned: {type: str, default: skip, choices: [skip, detach, fail]}
  report: {type: path}
  progress_file: {type: path}
  target: {type: dict}
  target.kubeconfig: {type: raw}
  target.context: {type: str}
  target.host: {type: str}
  target.api_key: {type: str, no_log: true}
  target.ca_cert: {type: path}
  target.client_cert: {type: path}
  target.client_key: {type: path, no_log: false}
  target.validate_certs: {type: bool}
  target.proxy: {type: str}
  target.no_proxy: {type: str}
  target.impersonate_user: {type: str}
  target.impersonate_groups: {type: list, elements: str}
  strict: {type: bool, default: false}
  create_namespace: {type: bool, default: true}
  on_conflict: {type: str, default: fail, choices: [fail, rename, skip, replace]}
  overwrite: {type: bool, default: false}
  origin: {type: str, default: default}
  on_target_changed: {type: str, choices: [overwrite, keep, fail]}
  images: {type: str, default: skip, choices: [skip, check, copy]}
  insecure_registries: {type: list, elements: str}
  overwrite_tags: {type: bool, default: false}
return values of kn_info:
  services: {type: list, elements: dict}
  services.namespace: {type: str}
  services.name: {type: str}
  services.kind: {type: str}
  services.url: {type: str}
  services.ready: {type: bool}
  services.traffic: {type: list, elements: dict}
  services.revisions: {type: list, elements: str}
  services.images: {type: list, elements: str}
  services.uses: {type: list, elements: str}
  services.calls: {type: list, elements: str}
  services.calls_outside: {type: list, elements: str}
  services.wave: {type: int}
  services.effect: {type: str}
  images: {type: list, elements: dict}
  images.source: {type: str}
  images.target: {type: str}
  images.digest: {type: str}
  left_behind: {type: list, elements: dict}
  left_behind.namespace: {type: str}
  left_behind.name: {type: str}
  left_behind.kind: {type: str}
  findings: {type: list, elements: dict}
  findings.severity: {type: str}
  findings.effect: {type: str}
  findings.namespace: {type: str}
  findings.name: {type: str}
  findings.kind: {type: str}
  findings.field: {type: str}
  findings.message: {type: str}
  waves: {type: list, elements: list}
  events: {type: list, elements: dict}
  summary: {type: dict}
  source: {type: str}
  target: {type: str}
  trimmed: {type: dict}
options of kn_validate:
  src: {type: path, excludes: [bundle]}
  bundle: {type: dict, excludes: [src]}
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  with_dependencies: {type: bool, default: false}
  include: {type: list, elements: str, choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings,
        eventing, all]}
  include_kinds: {type: list, elements: str}
  namespace_map: {type: dict}
  name_map: {type: dict}
  image_map: {type: dict}
  domain_map: {type: dict}
  rewrite_references: {type: bool, default: false}
  traffic: {type: str, default: source, choices: [source, latest]}
  patches: {type: list, elements: dict}
  identity: {type: str, no_log: true}
  strict: {type: bool, default: true}
  (one of, 1): {required: true, choices: [src, bundle]}
return values of kn_validate:
  valid: {type: bool}
  findings: {type: list, elements: dict}
  findings.severity: {type: str}
  findings.namespace: {type: str}
  findings.name: {type: str}
  findings.kind: {type: str}
  findings.field: {type: str}
  findings.message: {type: str}
  summary: {type: dict}
options of kn_verify:
  kubeconfig: {type: raw}
  context: {type: str}
  host: {type: str}
  api_key: {type: str, no_log: true}
  ca_cert: {type: path}
  client_cert: {type: path}
  client_key: {type: path, no_log: false}
  validate_certs: {type: bool}
  proxy: {type: str}
  no_proxy: {type: str}
  impersonate_user: {type: str}
  impersonate_groups: {type: list, elements: str}
  src: {type: path, excludes: [bundle, source]}
  bundle: {type: dict, excludes: [src, source]}
  all_namespaces: {type: bool, default: false}
  revisions: {type: str, default: routed, choices: [routed, all]}
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  with_dependencies: {type: bool, default: false}
  include: {type: list, elements: str, choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings,
        eventing, all]}
  include_kinds: {type: list, elements: str}
  namespace_map: {type: dict}
  name_map: {type: dict}
  image_map: {type: dict}
  domain_map: {type: dict}
  rewrite_references: {type: bool, default: false}
  traffic: {type: str, default: source, choices: [source, latest]}
  patches: {type: list, elements: dict}
  source: {type: dict, excludes: [src, bundle]}
  source.kubeconfig: {type: raw}
  source.context: {type: str}
  source.host: {type: str}
  source.api_key: {type: str, no_log: true}
  source.ca_cert: {type: path}
  source.client_cert: {type: path}
  source.client_key: {type: path, no_log: false}
  source.validate_certs: {type: bool}
  source.proxy: {type: str}
  source.no_proxy: {type: str}
  source.impersonate_user: {type: str}
  source.impersonate_groups: {type: list, elements: str}
  identity: {type: str, no_log: true}
  pin_digests: {type: bool, default: true}
  on_operator_owned: {type: str, default: skip, choices: [skip, detach, fail]}
  checks: {type: list, elements: dict}
  ingress: {type: str}
  report: {type: path}
  progress_file: {type: path}
  strict: {type: bool, default: true}
  origin: {type: str, default: default}
  (one of, 1): {required: true, choices: [src, bundle, source]}
return values of kn_verify:
  matches: {type: bool}
  differences: {type: list, elements: dict}
  differences.namespace: {type: str}
  differences.name: {type: str}
  differences.kind: {type: str}
  differences.field: {type: str}
  differences.expected: {type: raw}
  differences.found: {type: raw}
  summary: {type: dict}
  services: {type: list, elements: dict}
  source: {type: str}
  target: {type: str}
  unchecked: {type: list, elements: str}
action group knative:
  kn_export: {}
  kn_import: {}
  kn_info: {}
  kn_verify: {}
defaults of the role migrate:
  migrate_source_kubeconfig: {default: ''}
  migrate_source_context: {default: ''}
  migrate_source: {default: ''}
  migrate_target_kubeconfig: {default: ''}
  migrate_target_context: {default: ''}
  migrate_target: {default: ''}
  migrate_hosts: {default: ''}
  migrate_serial: {default: ''}
  migrate_max_fail_percentage: {default: ''}
  migrate_file: {default: ''}
  migrate_git_repository: {default: ''}
  migrate_git_version: {default: ''}
  migrate_git_at: {default: ''}
  migrate_report: {default: ''}
  migrate_namespaces: {default: ''}
  migrate_names: {default: ''}
  migrate_exclude: {default: ''}
  migrate_label_selectors: {default: ''}
  migrate_query: {default: ''}
  migrate_all_namespaces: {default: ''}
  migrate_revisions: {default: ''}
  migrate_include: {default: ''}
  migrate_include_kinds: {default: ''}
  migrate_with_dependencies: {default: ''}
  migrate_layout: {default: ''}
  migrate_format: {default: ''}
  migrate_recipients: {default: ''}
  migrate_plaintext_secrets: {default: ''}
  migrate_identity: {default: ''}
  migrate_namespace_map: {default: ''}
  migrate_name_map: {default: ''}
  migrate_image_map: {default: ''}
  migrate_domain_map: {default: ''}
  migrate_patches: {default: ''}
  migrate_rewrite_references: {default: ''}
  migrate_traffic: {default: ''}
  migrate_pin_digests: {default: ''}
  migrate_on_operator_owned: {default: ''}
  migrate_origin: {default: ''}
  migrate_state: {default: ''}
  migrate_create_namespace: {default: ''}
  migrate_on_conflict: {default: ''}
  migrate_on_target_changed: {default: ''}
  migrate_overwrite: {default: ''}
  migrate_prune: {default: ''}
  migrate_max_prune: {default: ''}
  migrate_expect_plan: {default: ''}
  migrate_require_preview: {default: ''}
  migrate_release_holds: {default: ''}
  migrate_images: {default: ''}
  migrate_overwrite_tags: {default: ''}
  migrate_insecure_registries: {default: ''}
  migrate_checks: {default: ''}
  migrate_ingress: {default: ''}
  migrate_start_pods: {default: ''}
  migrate_restart_pods: {default: ''}
  migrate_wait: {default: ''}
  migrate_wait_timeout: {default: ''}
  migrate_max_failures: {default: ''}
  migrate_concurrency: {default: ''}
  migrate_max_waiting: {default: ''}
  migrate_verify: {default: ''}
  migrate_strict: {default: ''}
entry point main of the role migrate:
  migrate_state: {type: str, choices: [present, absent, '']}
  migrate_prune: {type: raw}
  migrate_max_prune: {type: raw}
  migrate_expect_plan: {type: raw}
  migrate_require_preview: {type: raw}
  migrate_release_holds: {type: raw}
  migrate_restart_pods: {type: raw}
  migrate_start_pods: {type: raw}
  migrate_wait: {type: raw}
  migrate_wait_timeout: {type: raw}
  migrate_max_failures: {type: raw}
  migrate_concurrency: {type: raw}
  migrate_max_waiting: {type: raw}
  migrate_verify: {type: raw}
  migrate_create_namespace: {type: raw}
  migrate_on_conflict: {type: str, choices: [fail, rename, skip, replace, '']}
  migrate_on_target_changed: {type: str, choices: [overwrite, keep, fail, '']}
  migrate_overwrite: {type: raw}
  migrate_images: {type: str, choices: [skip, check, copy, '']}
  migrate_overwrite_tags: {type: raw}
  migrate_insecure_registries: {type: list, elements: str}
  migrate_hosts: {type: raw}
  migrate_serial: {type: raw}
  migrate_max_fail_percentage: {type: raw}
  migrate_namespaces: {type: list, elements: str}
  migrate_names: {type: list, elements: str}
  migrate_exclude: {type: list, elements: str}
  migrate_label_selectors: {type: list, elements: str}
  migrate_query: {type: str}
  migrate_include: {type: list, elements: str}
  migrate_include_kinds: {type: list, elements: str}
  migrate_with_dependencies: {type: raw}
  migrate_report: {type: str}
  migrate_target_kubeconfig: {type: raw}
  migrate_target_context: {type: str}
  migrate_target: {type: raw}
  migrate_namespace_map: {type: raw}
  migrate_name_map: {type: raw}
  migrate_image_map: {type: raw}
  migrate_domain_map: {type: raw}
  migrate_patches: {type: raw}
  migrate_rewrite_references: {type: raw}
  migrate_traffic: {type: str, choices: [source, latest, '']}
  migrate_pin_digests: {type: raw}
  migrate_on_operator_owned: {type: str, choices: [skip, detach, fail, '']}
  migrate_origin: {type: str}
  migrate_checks: {type: raw}
  migrate_ingress: {type: str}
  migrate_source_kubeconfig: {type: raw}
  migrate_source_context: {type: str}
  migrate_source: {type: raw}
  migrate_all_namespaces: {type: raw}
  migrate_revisions: {type: str, choices: [routed, all, '']}
entry point backup of the role migrate:
  migrate_file: {type: str}
  migrate_git_repository: {type: str}
  migrate_git_version: {type: str}
  migrate_git_at: {type: raw}
  migrate_hosts: {type: raw}
  migrate_serial: {type: raw}
  migrate_max_fail_percentage: {type: raw}
  migrate_namespaces: {type: list, elements: str}
  migrate_names: {type: list, elements: str}
  migrate_exclude: {type: list, elements: str}
  migrate_label_selectors: {type: list, elements: str}
  migrate_query: {type: str}
  migrate_include: {type: list, elements: str}
  migrate_include_kinds: {type: list, elements: str}
  migrate_with_dependencies: {type: raw}
  migrate_report: {type: str}
  migrate_source_kubeconfig: {type: raw}
  migrate_source_context: {type: str}
  migrate_source: {type: raw}
  migrate_all_namespaces: {type: raw}
  migrate_revisions: {type: str, choices: [routed, all, '']}
  migrate_layout: {type: str, choices: [file, tree, '']}
  migrate_format: {type: str, choices: [bundle, kn, replay, '']}
  migrate_recipients: {type: list, elements: str}
  migrate_plaintext_secrets: {type: raw}
entry point restore of the role migrate:
  migrate_state: {type: str, choices: [present, absent, '']}
  migrate_prune: {type: raw}
  migrate_max_prune: {type: raw}
  migrate_expect_plan: {type: raw}
  migrate_require_preview: {type: raw}
  migrate_release_holds: {type: raw}
  migrate_restart_pods: {type: raw}
  migrate_start_pods: {type: raw}
  migrate_wait: {type: raw}
  migrate_wait_timeout: {type: raw}
  migrate_max_failures: {type: raw}
  migrate_concurrency: {type: raw}
  migrate_max_waiting: {type: raw}
  migrate_verify: {type: raw}
  migrate_create_namespace: {type: raw}
  migrate_on_conflict: {type: str, choices: [fail, rename, skip, replace, '']}
  migrate_on_target_changed: {type: str, choices: [overwrite, keep, fail, '']}
  migrate_overwrite: {type: raw}
  migrate_images: {type: str, choices: [skip, check, copy, '']}
  migrate_overwrite_tags: {type: raw}
  migrate_insecure_registries: {type: list, elements: str}
  migrate_file: {type: str}
  migrate_git_repository: {type: str}
  migrate_git_version: {type: str}
  migrate_git_at: {type: raw}
  migrate_hosts: {type: raw}
  migrate_serial: {type: raw}
  migrate_max_fail_percentage: {type: raw}
  migrate_namespaces: {type: list, elements: str}
  migrate_names: {type: list, elements: str}
  migrate_exclude: {type: list, elements: str}
  migrate_label_selectors: {type: list, elements: str}
  migrate_query: {type: str}
  migrate_include: {type: list, elements: str}
  migrate_include_kinds: {type: list, elements: str}
  migrate_with_dependencies: {type: raw}
  migrate_report: {type: str}
  migrate_target_kubeconfig: {type: raw}
  migrate_target_context: {type: str}
  migrate_target: {type: raw}
  migrate_namespace_map: {type: raw}
  migrate_name_map: {type: raw}
  migrate_image_map: {type: raw}
  migrate_domain_map: {type: raw}
  migrate_patches: {type: raw}
  migrate_rewrite_references: {type: raw}
  migrate_traffic: {type: str, choices: [source, latest, '']}
  migrate_pin_digests: {type: raw}
  migrate_on_operator_owned: {type: str, choices: [skip, detach, fail, '']}
  migrate_origin: {type: str}
  migrate_checks: {type: raw}
  migrate_ingress: {type: str}
  migrate_identity: {type: str}
entry point verify of the role migrate:
  migrate_file: {type: str}
  migrate_git_repository: {type: str}
  migrate_git_version: {type: str}
  migrate_git_at: {type: raw}
  migrate_hosts: {type: raw}
  migrate_serial: {type: raw}
  migrate_max_fail_percentage: {type: raw}
  migrate_namespaces: {type: list, elements: str}
  migrate_names: {type: list, elements: str}
  migrate_exclude: {type: list, elements: str}
  migrate_label_selectors: {type: list, elements: str}
  migrate_query: {type: str}
  migrate_include: {type: list, elements: str}
  migrate_include_kinds: {type: list, elements: str}
  migrate_with_dependencies: {type: raw}
  migrate_report: {type: str}
  migrate_target_kubeconfig: {type: raw}
  migrate_target_context: {type: str}
  migrate_target: {type: raw}
  migrate_namespace_map: {type: raw}
  migrate_name_map: {type: raw}
  migrate_image_map: {type: raw}
  migrate_domain_map: {type: raw}
  migrate_patches: {type: raw}
  migrate_rewrite_references: {type: raw}
  migrate_traffic: {type: str, choices: [source, latest, '']}
  migrate_pin_digests: {type: raw}
  migrate_on_operator_owned: {type: str, choices: [skip, detach, fail, '']}
  migrate_origin: {type: str}
  migrate_checks: {type: raw}
  migrate_ingress: {type: str}
  migrate_source_kubeconfig: {type: raw}
  migrate_source_context: {type: str}
  migrate_source: {type: raw}
  migrate_all_namespaces: {type: raw}
  migrate_revisions: {type: str, choices: [routed, all, '']}
  migrate_identity: {type: str}
  migrate_strict: {type: raw}
entry point assess of the role migrate:
  migrate_create_namespace: {type: raw}
  migrate_on_conflict: {type: str, choices: [fail, rename, skip, replace, '']}
  migrate_on_target_changed: {type: str, choices: [overwrite, keep, fail, '']}
  migrate_overwrite: {type: raw}
  migrate_images: {type: str, choices: [skip, check, copy, '']}
  migrate_overwrite_tags: {type: raw}
  migrate_insecure_registries: {type: list, elements: str}
  migrate_file: {type: str}
  migrate_git_repository: {type: str}
  migrate_git_version: {type: str}
  migrate_git_at: {type: raw}
  migrate_hosts: {type: raw}
  migrate_serial: {type: raw}
  migrate_max_fail_percentage: {type: raw}
  migrate_namespaces: {type: list, elements: str}
  migrate_names: {type: list, elements: str}
  migrate_exclude: {type: list, elements: str}
  migrate_label_selectors: {type: list, elements: str}
  migrate_query: {type: str}
  migrate_include: {type: list, elements: str}
  migrate_include_kinds: {type: list, elements: str}
  migrate_with_dependencies: {type: raw}
  migrate_report: {type: str}
  migrate_target_kubeconfig: {type: raw}
  migrate_target_context: {type: str}
  migrate_target: {type: raw}
  migrate_namespace_map: {type: raw}
  migrate_name_map: {type: raw}
  migrate_image_map: {type: raw}
  migrate_domain_map: {type: raw}
  migrate_patches: {type: raw}
  migrate_rewrite_references: {type: raw}
  migrate_traffic: {type: str, choices: [source, latest, '']}
  migrate_pin_digests: {type: raw}
  migrate_on_operator_owned: {type: str, choices: [skip, detach, fail, '']}
  migrate_origin: {type: str}
  migrate_checks: {type: raw}
  migrate_ingress: {type: str}
  migrate_source_kubeconfig: {type: raw}
  migrate_source_context: {type: str}
  migrate_source: {type: raw}
  migrate_all_namespaces: {type: raw}
  migrate_revisions: {type: str, choices: [routed, all, '']}
  migrate_identity: {type: str}
  migrate_strict: {type: raw}
playbooks:
  assess.yml: {}
  backup.yml: {}
  migrate.yml: {}
  playbooks/assess.yml: {}
  playbooks/backup.yml: {}
  playbooks/migrate.yml: {}
  playbooks/restore.yml: {}
  playbooks/verify.yml: {}
  restore.yml: {}
  verify.yml: {}
arguments of the filter connection:
  kubeconfig: {position: 1, default: null}
  context: {position: 2, default: null}
  side: {position: 3, default: cluster}
arguments of the filter misspelt:
  known: {position: 1, required: true}
arguments of the filter option:
  unset: {position: 1, required: true}
  kind: {position: 2, default: text, choices: [text, path, path_or_text, list, batches, map, documents]}
arguments of the filter table:
  most: {position: 1, default: 50}
  check_mode: {position: 2, default: false}
rights of the Role knops-export in rbac/export.yaml:
  services.serving.knative.dev: {group: serving.knative.dev, resource: services, verbs: [get, list]}
  configurations.serving.knative.dev: {group: serving.knative.dev, resource: configurations, verbs: [get, list]}
  revisions.serving.knative.dev: {group: serving.knative.dev, resource: revisions, verbs: [get, list]}
  routes.serving.knative.dev: {group: serving.knative.dev, resource: routes, verbs: [get, list]}
  configmaps: {group: '', resource: configmaps, verbs: [list]}
  serviceaccounts: {group: '', resource: serviceaccounts, verbs: [list]}
  services: {group: '', resource: services, verbs: [list]}
rights of the Role knops-export-all in rbac/export.yaml:
  secrets: {group: '', resource: secrets, verbs: [list]}
  persistentvolumeclaims: {group: '', resource: persistentvolumeclaims, verbs: [list]}
  domainmappings.serving.knative.dev: {group: serving.knative.dev, resource: domainmappings, verbs: [list]}
  '*.eventing.knative.dev': {group: eventing.knative.dev, resource: '*', verbs: [list]}
  '*.messaging.knative.dev': {group: messaging.knative.dev, resource: '*', verbs: [list]}
  '*.sources.knative.dev': {group: sources.knative.dev, resource: '*', verbs: [list]}
  '*.flows.knative.dev': {group: flows.knative.dev, resource: '*', verbs: [list]}
  '*.sinks.knative.dev': {group: sinks.knative.dev, resource: '*', verbs: [list]}
rights of the Role knops-export-advice in rbac/export.yaml:
  networkpolicies.networking.k8s.io: {group: networking.k8s.io, resource: networkpolicies, verbs: [list]}
  rolebindings.rbac.authorization.k8s.io: {group: rbac.authorization.k8s.io, resource: rolebindings, verbs: [list]}
rights of the Role knops-export-kinds in rbac/export.yaml:
  deployments.apps: {group: apps, resource: deployments, verbs: [list]}
  networkpolicies.networking.k8s.io: {group: networking.k8s.io, resource: networkpolicies, verbs: [list]}
  roles.rbac.authorization.k8s.io: {group: rbac.authorization.k8s.io, resource: roles, verbs: [list]}
  rolebindings.rbac.authorization.k8s.io: {group: rbac.authorization.k8s.io, resource: rolebindings, verbs: [list]}
rights of the ClusterRole knops-export in rbac/export.yaml:
  namespaces: {group: '', resource: namespaces, verbs: [get]}
  clusterdomainclaims.networking.internal.knative.dev: {group: networking.internal.knative.dev, resource: clusterdomainclaims, verbs: [list]}
  customresourcedefinitions.apiextensions.k8s.io: {group: apiextensions.k8s.io, resource: customresourcedefinitions, verbs: [list]}
rights of the Role knops-import in rbac/import.yaml:
  services.serving.knative.dev: {group: serving.knative.dev, resource: services, verbs: [get, list, watch, create, patch]}
  configurations.serving.knative.dev: {group: serving.knative.dev, resource: configurations, verbs: [get, list, watch, create, patch, delete]}
  revisions.serving.knative.dev: {group: serving.knative.dev, resource: revisions, verbs: [get, list, watch, create, patch, delete]}
  routes.serving.knative.dev: {group: serving.knative.dev, resource: routes, verbs: [get, list, watch, create, patch]}
  services/finalizers.serving.knative.dev: {group: serving.knative.dev, resource: services/finalizers, verbs: [update]}
  configurations/finalizers.serving.knative.dev: {group: serving.knative.dev, resource: configurations/finalizers, verbs: [update]}
  configmaps: {group: '', resource: configmaps, verbs: [get, list, create, patch]}
  serviceaccounts: {group: '', resource: serviceaccounts, verbs: [get, list, create, patch]}
  services: {group: '', resource: services, verbs: [get, list, watch, patch]}
  pods: {group: '', resource: pods, verbs: [list]}
  resourcequotas: {group: '', resource: resourcequotas, verbs: [list]}
  deployments.apps: {group: apps, resource: deployments, verbs: [list]}
  endpoints: {group: '', resource: endpoints, verbs: [list]}
  podautoscalers.autoscaling.internal.knative.dev: {group: autoscaling.internal.knative.dev, resource: podautoscalers, verbs: [list]}
  metrics.autoscaling.internal.knative.dev: {group: autoscaling.internal.knative.dev, resource: metrics, verbs: [list]}
  serverlessservices.networking.internal.knative.dev: {group: networking.internal.knative.dev, resource: serverlessservices, verbs: [list]}
  ingresses.networking.internal.knative.dev: {group: networking.internal.knative.dev, resource: ingresses, verbs: [list]}
rights of the Role knops-import-all in rbac/import.yaml:
  secrets: {group: '', resource: secrets, verbs: [get, list, create, patch]}
  persistentvolumeclaims: {group: '', resource: persistentvolumeclaims, verbs: [get, list, create, patch]}
  domainmappings.serving.knative.dev: {group: serving.knative.dev, resource: domainmappings, verbs: [get, list, create, patch]}
  '*.eventing.knative.dev': {group: eventing.knative.dev, resource: '*', verbs: [get, list, create, patch]}
  '*.messaging.knative.dev': {group: messaging.knative.dev, resource: '*', verbs: [get, list, create, patch]}
  '*.sources.knative.dev': {group: sources.knative.dev, resource: '*', verbs: [get, list, create, patch]}
  revisions.serving.knative.dev: {group: serving.knative.dev, resource: revisions, verbs: [delete]}
  routes.serving.knative.dev: {group: serving.knative.dev, resource: routes, verbs: [delete]}
  '*.flows.knative.dev': {group: flows.knative.dev, resource: '*', verbs: [get, list, create, patch]}
  '*.sinks.knative.dev': {group: sinks.knative.dev, resource: '*', verbs: [get, list, create, patch]}
rights of the Role knops-import-kinds in rbac/import.yaml:
  services: {group: '', resource: services, verbs: [create]}
  deployments.apps: {group: apps, resource: deployments, verbs: [get, list, create, patch]}
  networkpolicies.networking.k8s.io: {group: networking.k8s.io, resource: networkpolicies, verbs: [get, list, create, patch]}
  roles.rbac.authorization.k8s.io: {group: rbac.authorization.k8s.io, resource: roles, verbs: [get, list, create, patch]}
  rolebindings.rbac.authorization.k8s.io: {group: rbac.authorization.k8s.io, resource: rolebindings, verbs: [get, list, create, patch]}
rights of the Role knops-prune in rbac/import.yaml:
  services.serving.knative.dev: {group: serving.knative.dev, resource: services, verbs: [get, list, patch, delete]}
  configurations.serving.knative.dev: {group: serving.knative.dev, resource: configurations, verbs: [get, list, patch, delete]}
  routes.serving.knative.dev: {group: serving.knative.dev, resource: routes, verbs: [get, list, patch, delete]}
  domainmappings.serving.knative.dev: {group: serving.knative.dev, resource: domainmappings, verbs: [get, list, patch, delete]}
  configmaps: {group: '', resource: configmaps, verbs: [get, list, patch, delete]}
  serviceaccounts: {group: '', resource: serviceaccounts, verbs: [get, list, patch, delete]}
  secrets: {group: '', resource: secrets, verbs: [get, list, patch, delete]}
  '*.eventing.knative.dev': {group: eventing.knative.dev, resource: '*', verbs: [get, list, patch, delete]}
  '*.messaging.knative.dev': {group: messaging.knative.dev, resource: '*', verbs: [get, list, patch, delete]}
  '*.sources.knative.dev': {group: sources.knative.dev, resource: '*', verbs: [get, list, patch, delete]}
  '*.flows.knative.dev': {group: flows.knative.dev, resource: '*', verbs: [get, list, patch, delete]}
  '*.sinks.knative.dev': {group: sinks.knative.dev, resource: '*', verbs: [get, list, patch, delete]}
  persistentvolumeclaims: {group: '', resource: persistentvolumeclaims, verbs: [list]}
  deployments.apps: {group: apps, resource: deployments, verbs: [list]}
  statefulsets.apps: {group: apps, resource: statefulsets, verbs: [list]}
  daemonsets.apps: {group: apps, resource: daemonsets, verbs: [list]}
  jobs.batch: {group: batch, resource: jobs, verbs: [list]}
  cronjobs.batch: {group: batch, resource: cronjobs, verbs: [list]}
rights of the Role knops-checks in rbac/import.yaml:
  services/proxy: {group: '', resource: services/proxy, verbs: [get]}
rights of the ClusterRole knops-import in rbac/import.yaml:
  namespaces: {group: '', resource: namespaces, verbs: [get, create]}
  clusterdomainclaims.networking.internal.knative.dev: {group: networking.internal.knative.dev, resource: clusterdomainclaims, verbs: [get, list, create]}
  configmaps named config-network: {group: '', resource: configmaps, verbs: [get], object: config-network}
  configmaps named config-domain: {group: '', resource: configmaps, verbs: [get], object: config-domain}
rights of the Role knops-checks-wake in rbac/wake.yaml:
  services/proxy named activator-service:80: {group: '', resource: services/proxy, verbs: [get], object: 'activator-service:80'}
