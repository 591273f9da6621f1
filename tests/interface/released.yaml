# The interface of release 1.0.0, as describe.py and results.py found it there. It is a promise: do not edit it.
---
options of kn_convert:
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  namespace_map: {type: dict}
  name_map: {type: dict}
  image_map: {type: dict}
  domain_map: {type: dict}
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
  all_namespaces: {type: bool, default: false}
  revisions: {type: str, default: routed, choices: [routed, all]}
  include: {type: list, elements: str, default: [configmaps, serviceaccounts], choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings, eventing, all]}
  dest: {type: path}
  layout: {type: str, default: file, choices: [file, tree]}
  format: {type: str, default: bundle, choices: [bundle, kn, replay]}
  report: {type: path}
  progress_file: {type: path}
  recipients: {type: list, elements: str}
  plaintext_secrets: {type: bool, default: false}
return values of kn_export:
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
  include: {type: list, elements: str, default: [configmaps, serviceaccounts], choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings, eventing, all]}
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  namespace_map: {type: dict}
  name_map: {type: dict}
  image_map: {type: dict}
  domain_map: {type: dict}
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
  report: {type: path}
  progress_file: {type: path}
  create_namespace: {type: bool, default: true}
  on_conflict: {type: str, default: fail, choices: [fail, rename, skip]}
  overwrite: {type: bool, default: false}
  start_pods: {type: bool, default: true}
  wait: {type: bool, default: true}
  wait_timeout: {type: int, default: 660}
  max_failures: {type: int}
  concurrency: {type: int, default: 16}
  max_waiting: {type: int}
  verify: {type: bool, default: false}
  '(one of, 1)': {required: true, choices: [src, bundle, source]}
return values of kn_import:
  summary: {type: dict}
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
options of kn_validate:
  src: {type: path, excludes: [bundle]}
  bundle: {type: dict, excludes: [src]}
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  namespace_map: {type: dict}
  name_map: {type: dict}
  image_map: {type: dict}
  domain_map: {type: dict}
  patches: {type: list, elements: dict}
  identity: {type: str, no_log: true}
  strict: {type: bool, default: true}
  '(one of, 1)': {required: true, choices: [src, bundle]}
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
  include: {type: list, elements: str, default: [configmaps, serviceaccounts], choices: [configmaps, serviceaccounts, secrets, volumeclaims, domainmappings, eventing, all]}
  namespaces: {type: list, elements: str}
  names: {type: list, elements: str}
  exclude: {type: list, elements: str}
  label_selectors: {type: list, elements: str}
  query: {type: str}
  namespace_map: {type: dict}
  name_map: {type: dict}
  image_map: {type: dict}
  domain_map: {type: dict}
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
  report: {type: path}
  progress_file: {type: path}
  strict: {type: bool, default: true}
  '(one of, 1)': {required: true, choices: [src, bundle, source]}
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
  unchecked: {type: list, elements: str}
action group knative:
  kn_export: {}
  kn_import: {}
  kn_verify: {}
defaults of the role migrate:
  migrate_source_kubeconfig: {default: ''}
  migrate_source_context: {default: ''}
  migrate_source: {default: ''}
  migrate_target_kubeconfig: {default: ''}
  migrate_target_context: {default: ''}
  migrate_target: {default: ''}
  migrate_file: {default: ''}
  migrate_git_repository: {default: ''}
  migrate_git_version: {default: ''}
  migrate_report: {default: ''}
  migrate_namespaces: {default: ''}
  migrate_names: {default: ''}
  migrate_exclude: {default: ''}
  migrate_label_selectors: {default: ''}
  migrate_query: {default: ''}
  migrate_all_namespaces: {default: ''}
  migrate_revisions: {default: ''}
  migrate_include: {default: ''}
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
  migrate_pin_digests: {default: ''}
  migrate_on_operator_owned: {default: ''}
  migrate_create_namespace: {default: ''}
  migrate_on_conflict: {default: ''}
  migrate_overwrite: {default: ''}
  migrate_start_pods: {default: ''}
  migrate_wait: {default: ''}
  migrate_wait_timeout: {default: ''}
  migrate_max_failures: {default: ''}
  migrate_concurrency: {default: ''}
  migrate_max_waiting: {default: ''}
  migrate_verify: {default: ''}
  migrate_strict: {default: ''}
entry point main of the role migrate:
  migrate_create_namespace: {type: raw}
  migrate_on_conflict: {type: str, choices: [fail, rename, skip, '']}
  migrate_overwrite: {type: raw}
  migrate_start_pods: {type: raw}
  migrate_wait: {type: raw}
  migrate_wait_timeout: {type: raw}
  migrate_max_failures: {type: raw}
  migrate_concurrency: {type: raw}
  migrate_max_waiting: {type: raw}
  migrate_verify: {type: raw}
  migrate_namespaces: {type: list, elements: str}
  migrate_names: {type: list, elements: str}
  migrate_exclude: {type: list, elements: str}
  migrate_label_selectors: {type: list, elements: str}
  migrate_query: {type: str}
  migrate_report: {type: str}
  migrate_target_kubeconfig: {type: raw}
  migrate_target_context: {type: str}
  migrate_target: {type: raw}
  migrate_namespace_map: {type: raw}
  migrate_name_map: {type: raw}
  migrate_image_map: {type: raw}
  migrate_domain_map: {type: raw}
  migrate_patches: {type: raw}
  migrate_pin_digests: {type: raw}
  migrate_on_operator_owned: {type: str, choices: [skip, detach, fail, '']}
  migrate_source_kubeconfig: {type: raw}
  migrate_source_context: {type: str}
  migrate_source: {type: raw}
  migrate_all_namespaces: {type: raw}
  migrate_revisions: {type: str, choices: [routed, all, '']}
  migrate_include: {type: list, elements: str}
entry point backup of the role migrate:
  migrate_file: {type: str}
  migrate_git_repository: {type: str}
  migrate_git_version: {type: str}
  migrate_namespaces: {type: list, elements: str}
  migrate_names: {type: list, elements: str}
  migrate_exclude: {type: list, elements: str}
  migrate_label_selectors: {type: list, elements: str}
  migrate_query: {type: str}
  migrate_report: {type: str}
  migrate_source_kubeconfig: {type: raw}
  migrate_source_context: {type: str}
  migrate_source: {type: raw}
  migrate_all_namespaces: {type: raw}
  migrate_revisions: {type: str, choices: [routed, all, '']}
  migrate_include: {type: list, elements: str}
  migrate_layout: {type: str, choices: [file, tree, '']}
  migrate_format: {type: str, choices: [bundle, kn, replay, '']}
  migrate_recipients: {type: list, elements: str}
  migrate_plaintext_secrets: {type: raw}
entry point restore of the role migrate:
  migrate_create_namespace: {type: raw}
  migrate_on_conflict: {type: str, choices: [fail, rename, skip, '']}
  migrate_overwrite: {type: raw}
  migrate_start_pods: {type: raw}
  migrate_wait: {type: raw}
  migrate_wait_timeout: {type: raw}
  migrate_max_failures: {type: raw}
  migrate_concurrency: {type: raw}
  migrate_max_waiting: {type: raw}
  migrate_verify: {type: raw}
  migrate_file: {type: str}
  migrate_git_repository: {type: str}
  migrate_git_version: {type: str}
  migrate_namespaces: {type: list, elements: str}
  migrate_names: {type: list, elements: str}
  migrate_exclude: {type: list, elements: str}
  migrate_label_selectors: {type: list, elements: str}
  migrate_query: {type: str}
  migrate_report: {type: str}
  migrate_target_kubeconfig: {type: raw}
  migrate_target_context: {type: str}
  migrate_target: {type: raw}
  migrate_namespace_map: {type: raw}
  migrate_name_map: {type: raw}
  migrate_image_map: {type: raw}
  migrate_domain_map: {type: raw}
  migrate_patches: {type: raw}
  migrate_pin_digests: {type: raw}
  migrate_on_operator_owned: {type: str, choices: [skip, detach, fail, '']}
  migrate_identity: {type: str}
entry point verify of the role migrate:
  migrate_file: {type: str}
  migrate_git_repository: {type: str}
  migrate_git_version: {type: str}
  migrate_namespaces: {type: list, elements: str}
  migrate_names: {type: list, elements: str}
  migrate_exclude: {type: list, elements: str}
  migrate_label_selectors: {type: list, elements: str}
  migrate_query: {type: str}
  migrate_report: {type: str}
  migrate_target_kubeconfig: {type: raw}
  migrate_target_context: {type: str}
  migrate_target: {type: raw}
  migrate_namespace_map: {type: raw}
  migrate_name_map: {type: raw}
  migrate_image_map: {type: raw}
  migrate_domain_map: {type: raw}
  migrate_patches: {type: raw}
  migrate_pin_digests: {type: raw}
  migrate_on_operator_owned: {type: str, choices: [skip, detach, fail, '']}
  migrate_source_kubeconfig: {type: raw}
  migrate_source_context: {type: str}
  migrate_source: {type: raw}
  migrate_all_namespaces: {type: raw}
  migrate_revisions: {type: str, choices: [routed, all, '']}
  migrate_include: {type: list, elements: str}
  migrate_identity: {type: str}
  migrate_strict: {type: raw}
playbooks:
  backup.yml: {}
  migrate.yml: {}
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
  kind: {position: 2, default: text, choices: [text, path, path_or_text, list, map, documents]}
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
rights of the ClusterRole knops-export in rbac/export.yaml:
  namespaces: {group: '', resource: namespaces, verbs: [get]}
  clusterdomainclaims.networking.internal.knative.dev: {group: networking.internal.knative.dev, resource: clusterdomainclaims, verbs: [list]}
  customresourcedefinitions.apiextensions.k8s.io: {group: apiextensions.k8s.io, resource: customresourcedefinitions, verbs: [list]}
rights of the Role knops-import in rbac/import.yaml:
  services.serving.knative.dev: {group: serving.knative.dev, resource: services, verbs: [get, list, watch, create, patch]}
  configurations.serving.knative.dev: {group: serving.knative.dev, resource: configurations, verbs: [get, list, watch, create, patch, delete]}
  revisions.serving.knative.dev: {group: serving.knative.dev, resource: revisions, verbs: [get, list, watch, create, patch]}
  routes.serving.knative.dev: {group: serving.knative.dev, resource: routes, verbs: [get, list, watch, create, patch]}
  services/finalizers.serving.knative.dev: {group: serving.knative.dev, resource: services/finalizers, verbs: [update]}
  configurations/finalizers.serving.knative.dev: {group: serving.knative.dev, resource: configurations/finalizers, verbs: [update]}
  configmaps: {group: '', resource: configmaps, verbs: [get, list, create, patch]}
  serviceaccounts: {group: '', resource: serviceaccounts, verbs: [get, list, create, patch]}
  services: {group: '', resource: services, verbs: [get, list, watch, patch]}
rights of the Role knops-import-all in rbac/import.yaml:
  secrets: {group: '', resource: secrets, verbs: [get, list, create, patch]}
  persistentvolumeclaims: {group: '', resource: persistentvolumeclaims, verbs: [get, list, create, patch]}
  domainmappings.serving.knative.dev: {group: serving.knative.dev, resource: domainmappings, verbs: [get, list, create, patch]}
  '*.eventing.knative.dev': {group: eventing.knative.dev, resource: '*', verbs: [get, list, create, patch]}
  '*.messaging.knative.dev': {group: messaging.knative.dev, resource: '*', verbs: [get, list, create, patch]}
  '*.sources.knative.dev': {group: sources.knative.dev, resource: '*', verbs: [get, list, create, patch]}
  revisions.serving.knative.dev: {group: serving.knative.dev, resource: revisions, verbs: [delete]}
  routes.serving.knative.dev: {group: serving.knative.dev, resource: routes, verbs: [delete]}
rights of the ClusterRole knops-import in rbac/import.yaml:
  namespaces: {group: '', resource: namespaces, verbs: [get, create]}
  clusterdomainclaims.networking.internal.knative.dev: {group: networking.internal.knative.dev, resource: clusterdomainclaims, verbs: [get, list, create]}
  configmaps named config-network: {group: '', resource: configmaps, verbs: [get], object: config-network}
results of kn_export:
  bundle: {}
  changed: {}
  dest: {}
  services: {}
  services.digests: {}
  services.kind: {}
  services.message: {}
  services.name: {}
  services.namespace: {}
  services.outcome: {}
  services.renamed: {}
  services.revisions: {}
  services.source_url: {}
  services.traffic: {}
  services.traffic.percent: {}
  services.traffic.revision: {}
  services.traffic.tag: {}
  services.url: {}
  services.warnings: {}
  summary: {}
  summary.objects: {}
  summary.revisions: {}
  summary.services: {}
  warnings: {}
results of kn_convert:
  changed: {}
  dest: {}
  services: {}
  services.name: {}
  services.namespace: {}
  services.revisions: {}
  services.traffic: {}
  services.traffic.percent: {}
  services.traffic.revision: {}
  services.traffic.tag: {}
  summary: {}
  summary.objects: {}
  summary.revisions: {}
  summary.services: {}
  warnings: {}
results of kn_validate:
  changed: {}
  findings: {}
  findings.field: {}
  findings.kind: {}
  findings.message: {}
  findings.name: {}
  findings.namespace: {}
  findings.severity: {}
  summary: {}
  summary.errors: {}
  summary.services: {}
  summary.warnings: {}
  valid: {}
  warnings: {}
results of kn_verify:
  changed: {}
  differences: {}
  differences.expected: {}
  differences.field: {}
  differences.found: {}
  differences.kind: {}
  differences.name: {}
  differences.namespace: {}
  matches: {}
  services: {}
  services.digests: {}
  services.kind: {}
  services.message: {}
  services.name: {}
  services.namespace: {}
  services.outcome: {}
  services.renamed: {}
  services.revisions: {}
  services.source_url: {}
  services.traffic: {}
  services.traffic.percent: {}
  services.traffic.revision: {}
  services.traffic.tag: {}
  services.url: {}
  services.warnings: {}
  summary: {}
  summary.differing: {}
  summary.matching: {}
  unchecked: {}
  warnings: {}
results of kn_import:
  changed: {}
  differences: {}
  matches: {}
  objects: {}
  objects.changes: {}
  objects.kind: {}
  objects.message: {}
  objects.name: {}
  objects.namespace: {}
  objects.outcome: {}
  services: {}
  services.changes: {}
  services.digests: {}
  services.kind: {}
  services.message: {}
  services.name: {}
  services.namespace: {}
  services.outcome: {}
  services.renamed: {}
  services.revisions: {}
  services.source_url: {}
  services.traffic: {}
  services.traffic.percent: {}
  services.traffic.revision: {}
  services.traffic.tag: {}
  services.traffic_before: {}
  services.url: {}
  services.warnings: {}
  summary: {}
  summary.created: {}
  summary.failed: {}
  summary.skipped: {}
  summary.unchanged: {}
  summary.updated: {}
  unchecked: {}
  warnings: {}
