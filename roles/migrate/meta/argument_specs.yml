# SPDX-License-Identifier: GPL-3.0-or-later
# `make options` writes this file.
---
argument_specs:
  main:
    short_description: Migrate Knative Services
    description:
      - Reads Services from the source cluster, restores them on the target and compares the two.
      - Most runs need only O(migrate_source_context), O(migrate_target_context), O(migrate_namespaces), O(migrate_include).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    author: knops.knative maintainers
    options:
      <<:
        - &group1
          migrate_source:
            description: Any connection options of M(knops.knative.kn_export), for the source.
            type: raw
          migrate_source_kubeconfig:
            description: Path or content of the source's kubeconfig.
            type: raw
          migrate_source_context:
            description: The source's context.
            type: str
        - &group2
          migrate_target:
            description: Any connection options of M(knops.knative.kn_import), for the target.
            type: raw
          migrate_target_kubeconfig:
            description: Path or content of the target's kubeconfig.
            type: raw
          migrate_target_context:
            description: The target's context.
            type: str
          migrate_include:
            description: What to take besides the Services. Only what they use, or what points at them, is taken. Where it
              is not set, a cluster gives V(configmaps) and V(serviceaccounts), and a file gives all that it holds. A warning
              names what was left behind. The choices are V(configmaps), V(serviceaccounts), V(secrets), V(volumeclaims),
              V(domainmappings), V(eventing), V(all).
            type: list
            elements: str
          migrate_namespace_map:
            description: Old namespace to new. The key V(*) matches every namespace, and objects that name none.
            type: raw
          migrate_name_map:
            description: Old Service name to new. Revision names, traffic and references follow.
            type: raw
          migrate_domain_map:
            description: Old domain suffix to new, for DomainMappings.
            type: raw
        - &group3
          migrate_create_namespace:
            description: Create a missing namespace, with the labels that it had at the source. The default is V(true).
            type: raw
          migrate_on_conflict:
            description: What to do where the target has other content under a name that is needed, or where Argo CD, Flux
              or an operator manages the Service there. V(fail) stops before any write. V(skip) leaves that Service, or that
              other object, as the target has it. V(rename) gives a Revision the next free name, and traffic follows. What
              cannot be renamed fails. V(replace) deletes a Service that this C(migrate_origin) made and that was made again
              at the source, and restores it anew. It does not serve in between. Any other conflict fails. The default is
              V(fail).
            type: str
            choices:
              - fail
              - rename
              - skip
              - replace
              - ''
          migrate_origin:
            description: A name for where imports come from. What an import makes carries it in the label C(knops.knative/origin).
              Give each source its own where several feed one target, since an import deletes only what has its origin. The
              default is V(default).
            type: str
          migrate_on_target_changed:
            description: What to do with an object that an import made and that somebody has since changed at the target.
              Unset, a Secret is kept, and anything else stops the run before its first write. With V(fail), that object fails,
              with what needs it, and the others go on. What is kept does not fail the import's own verification.
            type: str
            choices:
              - overwrite
              - keep
              - fail
              - ''
          migrate_overwrite:
            description: Replace ConfigMaps, Secrets and other such objects that have other content at the target. Those that
              an earlier import made are brought up to date in any case. The default is V(false).
            type: raw
          migrate_images:
            description: V(check) makes sure that each image exists where the target will pull it. V(copy) first copies the
              images that C(migrate_image_map) moves. Both need the program C(skopeo). The default is V(skip).
            type: str
            choices:
              - skip
              - check
              - copy
              - ''
          migrate_insecure_registries:
            description: Registries that C(migrate_images) reaches over plain HTTP, each as C(host) or C(host:port).
            type: list
            elements: str
          migrate_overwrite_tags:
            description: With C(migrate_images=copy), move a tag that points to another image in the target's registry. The
              default is V(false).
            type: raw
        - &group4
          migrate_prune:
            description: Delete what imports of this C(migrate_origin) made, the selection covers, and the source no longer
              has. It never deletes a namespace, what was changed at the target, what Helm, Argo CD or Flux is told to keep,
              what another source brought, or what anything that remains may use. It deletes nothing after a read that was
              empty or partial, nor with a file that does not say what it covers. The default is V(false).
            type: raw
          migrate_prune_kinds:
            description: Kinds that C(migrate_prune) and C(state=absent) may delete although something outside the cluster
              may go with them, such as a Kafka topic, the data of a volume, or whatever a finalizer cleans up. Write them
              as for C(migrate_include_kinds). Without this option such objects are kept, with the reason.
            type: list
            elements: str
          migrate_max_prune:
            description: With more Services than this to delete, nothing is written. The default is V(10).
            type: raw
          migrate_restart_pods:
            description: Restart running pods whose ConfigMap or Secret this run changed. Otherwise a warning names them.
              The default is V(false).
            type: raw
          migrate_start_pods:
            description: With V(false), restored Revisions start no pod to prove themselves. Later deploys start as usual.
              The target must allow an initial scale of zero. A routed Revision with a C(min-scale) starts its pods anyway.
              The default is V(true).
            type: raw
          migrate_wait:
            description: Wait until each Route serves its split. The Revisions that traffic needs are waited for in any case.
              The default is V(true).
            type: raw
          migrate_max_failures:
            description: Start no more Services once this many have failed.
            type: raw
          migrate_concurrency:
            description: Services in progress at once. The default is V(16).
            type: raw
          migrate_max_waiting:
            description: How many Services that only wait for their pods or their Route do not count towards C(migrate_concurrency).
              The default is 256, or 64 where a Service that serves gets a new template. It is 0 where C(migrate_max_failures)
              is set, since a failure shows only during the wait.
            type: raw
        - &group5
          migrate_verify:
            description: Afterwards, compare as M(knops.knative.kn_verify) does, and fail on a difference. The default is
              V(true).
            type: raw
          migrate_state:
            description: V(absent) deletes what imports of this C(migrate_origin) made for the selected Services, and restores
              nothing. It spares what C(migrate_prune) spares, and stops at C(migrate_max_prune) too. The default is V(present).
            type: str
            choices:
              - present
              - absent
              - ''
          migrate_dormant:
            description: What acts by itself arrives switched off, until M(knops.knative.kn_activate) switches it on. That
              is event sources, schedules, workers, Kafka's subscribers and DomainMappings. What has no switch is held back.
              Unset, an import from a cluster stops where it would make one of these act in both clusters. V(false) goes on.
              With or without this option, what the target already has stays active or dormant, as it is. With it, the import
              refuses to change a target that was activated, unless the source forwards requests there.
            type: raw
          migrate_release_holds:
            description: Read no source, and end the holds that killed imports left on the Services that C(migrate_namespaces)
              and C(migrate_names) select. Each Service is released as it stands. C(src), C(bundle) and C(migrate_source)
              are then not needed. The default is V(false).
            type: raw
        - &group6
          migrate_expect_plan:
            description: Refuse any plan but the one with this C(plan_id). For many hosts, a map with one for each.
            type: raw
          migrate_require_preview:
            description: Whether to refuse any plan but the one that an earlier job of this workflow previewed.
            type: raw
        - &group7
          migrate_wait_timeout:
            description: Seconds for each Service, not counting its wait for room at the target. The default is just past
              Knative's own deadline, so that its reason is heard. The default is V(660).
            type: raw
        - &group8
          migrate_identity:
            description: The age private key that opens the backup's sealed Secrets, or the path of a file that holds it.
            type: str
          migrate_pin_digests:
            description: Run the image digest that the source ran, wherever its tag points now. The default is V(true).
            type: raw
          migrate_image_map:
            description: Old image prefix to new. The longest match on a path boundary wins, and digests stay.
            type: raw
          migrate_traffic:
            description: With V(source), each Service keeps its Revisions, its split and its tags. With V(latest), it has
              only its latest Ready Revision, which gets all traffic and no tag. The default is V(source).
            type: str
            choices:
              - source
              - latest
              - ''
          migrate_patches:
            description: Changes to the Services. Each has C(merge), a merge patch, or C(json_patch), a list of operations,
              and may have C(when), a JMESPath expression that chooses the Services. A change under C(spec.template) is made
              to every Revision too.
            type: raw
        - &group9
          migrate_on_operator_owned:
            description: What to do with a Service that an operator, such as Camel K or KServe, controlled at the source.
              V(skip) leaves it out with a warning, V(detach) takes it without its owner, V(fail) stops before any write.
              The default is V(skip).
            type: str
            choices:
              - skip
              - detach
              - fail
              - ''
          migrate_rewrite_references:
            description: Whether the maps apply to the addresses in env values, arguments and ConfigMaps. Unset, the address
              of a Service, a Broker or a DomainMapping that is copied in this run follows them. With V(true), so does every
              host with C(.svc), every domain, and every image that names its registry. With V(false) nothing does. A warning
              names what is out of date.
            type: raw
        - &group10
          migrate_namespaces:
            description: Namespaces to take Services from, by their names at the source. For a cluster the default is the
              context's namespace; for a file, every namespace in it.
            type: list
            elements: str
          migrate_names:
            description: Names or globs of the Services to take. A name that is no glob and matches nothing is an error. V(api)
              matches in every selected namespace, and V(pay/api) in that one only. Without C(migrate_namespaces), a cluster
              is read in the namespaces that these names give.
            type: list
            elements: str
          migrate_exclude:
            description: Names or globs of Services to leave out, each with or without C(NAMESPACE/) in front.
            type: list
            elements: str
          migrate_label_selectors:
            description: Label selectors that a Service must all match, such as V(tier=web) or V(!legacy).
            type: list
            elements: str
          migrate_query:
            description: A JMESPath expression over the Service. It is selected where the result is true. In a cluster the
              expression also sees C(status); a backup holds none.
            type: str
          migrate_with_dependencies:
            description: Also take the Services that the selected ones call, in any namespace, unless C(migrate_exclude) names
              them. A call is a Service's host in an env value, an argument or a ConfigMap. The default is V(false).
            type: raw
          migrate_include_kinds:
            description: Further kinds to take, such as V(NetworkPolicy), V(Deployment) or V(ExternalSecret.external-secrets.io).
              V(Service) is Kubernetes' own Service. Each object of these kinds in the selected namespaces is taken, unless
              a controller owns it. What such an object uses comes along as far as C(migrate_include) allows.
            type: list
            elements: str
          migrate_report:
            description: File to write a report to, also after a failure and in check mode. Its extension chooses the form,
              C(.json), C(.md) or C(.html).
            type: str
          migrate_hosts:
            description: For the playbooks, an inventory pattern. Each host is a cluster, with that host's variables.
            type: list
            elements: str
          migrate_serial:
            description: For the playbooks, how many hosts to take at a time, such as V(1) or V(1,50%).
            type: list
            elements: str
          migrate_max_fail_percentage:
            description: For the playbooks, start no further batch of hosts when more than this share of one has failed.
            type: raw
          migrate_metrics:
            description: A file for node_exporter's textfile collector, or the URL of a Pushgateway.
            type: str
            version_added: 1.2.0
        - &group11
          migrate_all_namespaces:
            description: Read Services from every namespace of the cluster. The default is V(false).
            type: raw
        - &group12
          migrate_revisions:
            description: Which Revisions to read from the cluster. V(routed) takes those with traffic or a tag, the latest
              created, the latest ready, and those that are annotated C(serving.knative.dev/no-gc). The default is V(routed).
            type: str
            choices:
              - routed
              - all
              - ''
        - &group13
          migrate_checks:
            description: Requests that each Revision with a share of the traffic or a tag must answer. An import sends them
              before traffic moves, and moves none if one fails. Each may have C(path) (V(/)), C(method) (V(GET)), C(headers),
              C(body), C(status) (a number or a list, by default any 2xx), C(contains) (text in the answer) and C(when), a
              JMESPath expression that chooses the Services. They go to a pod by a port-forward, or else through the API server's
              proxy, which cannot pass the header C(Authorization) on. No redirect is followed, and no body or header value
              is shown. Check mode sends none. An answer may take 30 seconds, and C(contains) looks at its first MiB. A check
              that may be repeated is sent again for 15 seconds after no answer or a 502, 503 or 504. A Revision without a
              pod is woken where the rights allow it. Otherwise it is named as not checked, and gets no more traffic than
              it has, unless an import has C(start_pods) off.
            type: raw
        - &group14
          migrate_ingress:
            description: The C(host:port) of the cluster's ingress. C(migrate_checks) are then also sent there, under each
              Service's own host name, once its traffic is in place. DNS may still point elsewhere. Tags and DomainMappings
              are not asked. No HTTP proxy is used. Name an authority of your own in E(SSL_CERT_FILE). Port 80 is plain HTTP,
              port 443 is TLS, and any other follows the Service's URL, unless the value starts with C(http://) or C(https://).
            type: str
  backup:
    short_description: Back up Knative Services
    description:
      - Exports the source's Services to a file or to git.
      - Most runs need only O(migrate_source_context), O(migrate_namespaces), O(migrate_file), O(migrate_include),
        O(migrate_recipients).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    author: knops.knative maintainers
    options:
      <<:
        - *group1
        - *group10
        - *group11
        - *group12
        - &group15
          migrate_file:
            description: The backup's file or folder. With C(migrate_git_repository), its path in that repository.
            type: str
          migrate_git_repository:
            description:
              - URL of a git repository that keeps the backups.
              - A backup that changed is committed and pushed. There, C(migrate_layout) is V(tree) by default.
            type: str
          migrate_git_version:
            description: The branch to use instead of the default one. For reading, also a tag or a commit.
            type: str
        - &group16
          migrate_format:
            description: V(bundle) is this collection's backup, and the only format that keeps everything. V(kn) is what C(kn
              service import) reads. A file holds one Service. V(replay) is a List for C(kubectl apply). Its header says how
              to apply it. V(manifests) is plain objects for git. With C(migrate_layout=tree) it is a folder for C(kubectl
              apply -k). The default is V(bundle).
            type: str
            choices:
              - bundle
              - kn
              - replay
              - manifests
              - ''
          migrate_layout:
            description: V(tree) writes C(NAMESPACE/NAME.yaml) for each Service, and touches only the files that change. The
              default is V(file).
            type: str
            choices:
              - file
              - tree
              - ''
          migrate_recipients:
            description: The age or SSH public keys to seal Secrets for. This needs the Python package pyrage.
            type: list
            elements: str
          migrate_plaintext_secrets:
            description: Write Secrets unsealed, where no C(migrate_recipients) are given. The default is V(false).
            type: raw
          migrate_include:
            description: What to take besides the Services. Only what they use, or what points at them, is taken. Where it
              is not set, a cluster gives V(configmaps) and V(serviceaccounts), and a file gives all that it holds. A warning
              names what was left behind. The choices are V(configmaps), V(serviceaccounts), V(secrets), V(volumeclaims),
              V(domainmappings), V(eventing), V(all). The default is V(configmaps,serviceaccounts).
            type: list
            elements: str
  restore:
    short_description: Restore Knative Services
    description:
      - Imports a backup into the target, and compares the two.
      - Most runs need only O(migrate_target_context), O(migrate_file), O(migrate_identity).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    author: knops.knative maintainers
    options:
      <<:
        - *group2
        - *group3
        - *group4
        - *group5
        - *group6
        - *group7
        - *group8
        - *group9
        - *group10
        - *group11
        - *group13
        - *group14
        - *group15
        - &group17
          migrate_git_at:
            description: Read the backup in git as it was then, such as V(2026-03-17), V(2026-03-17T14:30Z) or V(last tuesday).
              A day counts to its end, and a time without a zone is this machine's.
            type: str
  verify:
    short_description: Verify Knative Services
    description:
      - Compares the target with a backup or, where none is named, with the source. Writes to no cluster.
      - Most runs need only O(migrate_target_context), O(migrate_file), O(migrate_source_context), O(migrate_namespaces).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    author: knops.knative maintainers
    options:
      <<:
        - *group1
        - *group2
        - *group8
        - *group9
        - *group10
        - *group11
        - *group12
        - *group13
        - *group14
        - *group15
        - *group17
        - &group18
          migrate_strict:
            description: Fail where there is a difference, where nothing is selected, and where the source is the target.
              The default is V(true).
            type: raw
          migrate_origin:
            description: The origin that the imports had. What they made and the source no longer has is a difference. The
              default is V(default).
            type: str
  assess:
    short_description: Assess Knative Services for a migration
    description:
      - Says what the source or a backup holds, what blocks a migration, what is to be done by hand, and in which
        order to go. It checks the target too, if one is named. Writes to no cluster.
      - Most runs need only O(migrate_source_context), O(migrate_target_context), O(migrate_namespaces), O(migrate_include),
        O(migrate_report).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    version_added: 1.1.0
    author: knops.knative maintainers
    options:
      <<:
        - *group1
        - *group2
        - *group3
        - *group8
        - *group9
        - *group10
        - *group11
        - *group12
        - *group15
        - *group17
        - &group19
          migrate_strict:
            description: Fail where something blocks. A source that cannot be read always fails. The default is V(true).
            type: raw
  drill:
    short_description: Prove that a backup restores, and time it
    description:
      - Restores a backup into scratch namespaces at the target, checks it, and removes it.
      - Most runs need only O(migrate_target_context), O(migrate_file), O(migrate_identity), O(migrate_checks), O(migrate_report).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    version_added: 1.2.0
    author: knops.knative maintainers
    options:
      <<:
        - *group2
        - *group6
        - *group8
        - *group10
        - *group13
        - *group15
        - *group17
        - &group20
          migrate_on_operator_owned:
            description: What to do with a Service that an operator, such as Camel K or KServe, controlled at the source.
              V(skip) leaves it out with a warning, V(detach) takes it without its owner, V(fail) stops before any write.
              The default is V(detach).
            type: str
            choices:
              - skip
              - detach
              - fail
              - ''
          migrate_wait_timeout:
            description: How many seconds to wait for each Service, and for the removal. The default is V(660).
            type: raw
          migrate_origin:
            description: A drill clears what earlier ones of the same origin have left. The default is V(default).
            type: str
          migrate_drill_network:
            description: Whether a NetworkPolicy keeps the copies among themselves. The default is V(closed).
            type: str
            choices:
              - closed
              - open
              - ''
          migrate_concurrency:
            description: How many Services to restore at a time. By default as many as an import does.
            type: raw
          migrate_forwarder_image:
            description: The image of the harmless pods that prove the wall, with C(caddy) 2 on its C(PATH). By default, one
              exact release of Caddy's official image.
            type: str
  cutover:
    short_description: Move live requests and schedules to another cluster
    description:
      - Imports the Services with their schedules dormant, shifts the requests by steps and, at 100, switches the
        schedules. It refuses to run with C(migrate_state=absent) or C(migrate_release_holds).
      - Most runs need only O(migrate_source_context), O(migrate_target_context), O(migrate_namespaces), O(migrate_include),
        O(migrate_forward_to), O(migrate_steps).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    version_added: 1.2.0
    author: knops.knative maintainers
    options:
      <<:
        - *group1
        - *group2
        - *group3
        - *group4
        - *group6
        - *group7
        - *group8
        - *group9
        - *group10
        - *group11
        - *group12
        - *group13
        - *group14
        - &group21
          migrate_forward_to:
            description: A URL at which the old cluster's pods reach the target's public ingress. By default, each Service's
              URL there. With C(https), the certificate must be for the Service's host name at the target.
            type: str
          migrate_forward_private_to:
            description: The same for the cluster-local ingress. Without it, cluster-local Services are named and not shifted.
            type: str
          migrate_forwarder_image:
            description: An image with C(caddy) 2.11.2 on its C(PATH). By default, Caddy's official image of that release.
            type: str
          migrate_watch_seconds:
            description: How long a greater share is watched before it counts. The default is V(60).
            type: raw
          migrate_max_error_percent:
            description: By how many percentage points the target may fail more often than the source. Beyond that, the Service
              goes back to 0 and the task fails. The default is V(1).
            type: raw
          migrate_max_slowdown:
            description: How many times slower than the source the target may answer. The way between the clusters, and differences
              under 250 ms, do not count. The default is V(2).
            type: raw
          migrate_plaintext_forwarding:
            description: Allow an C(http://) way to the target for a Service that callers reach by HTTPS. The default is V(false).
            type: raw
          migrate_steps:
            description: The shares of the requests that the target answers, in turn. The default is V(10,50,100).
            type: list
            elements: str
  rollback:
    short_description: Move requests and schedules back to the source
    description:
      - Takes a cut-over back, with the same variables. It needs no approval. The target stays, dormant.
      - Most runs need only O(migrate_source_context), O(migrate_target_context), O(migrate_namespaces), O(migrate_target_is_down).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    version_added: 1.2.0
    author: knops.knative maintainers
    options:
      <<:
        - *group1
        - *group2
        - *group7
        - *group10
        - *group11
        - &group22
          migrate_target_is_down:
            description: Bring the schedules back although the target cannot be switched off. The default is V(false).
            type: raw
  activate:
    short_description: Switch schedules off at the source, and on at the target
    description:
      - Lets a standby take over. Swap the two clusters to go back.
      - Most runs need only O(migrate_source_context), O(migrate_target_context), O(migrate_namespaces), O(migrate_source_is_down).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    version_added: 1.2.0
    author: knops.knative maintainers
    options:
      <<:
        - *group1
        - *group2
        - *group6
        - *group7
        - *group10
        - *group11
        - &group23
          migrate_source_is_down:
            description: Activate the target although the source cannot be switched off. The default is V(false).
            type: raw
  status:
    short_description: Say where requests go and where schedules are active
    description:
      - Takes the variables of a move or a standby, and says what to run next. It only reads, and works with either
        cluster down. It fails if something is active in both clusters or in neither.
      - Most runs need only O(migrate_source_context), O(migrate_target_context), O(migrate_namespaces).
      - The result is in C(migrate_result). Each variable also takes a string, such as V(a,b) for a list, V(old=new)
        for a map and V(yes) for a boolean. An empty one is not set.
    version_added: 2.0.0
    author: knops.knative maintainers
    options:
      <<:
        - *group1
        - *group2
        - *group10
        - *group11
