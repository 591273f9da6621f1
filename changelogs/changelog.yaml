---
ancestor: null
releases:
  1.0.0:
    changes:
      major_changes:
        - Credential types, job templates, a schedule, a workflow and an execution
          environment for AWX.
        - Live progress, and reports in JSON, Markdown and HTML.
        - The action group ``knops.knative.knative``, for ``module_defaults``.
        - The playbooks ``migrate``, ``backup``, ``restore`` and ``verify``, and the
          role ``migrate`` behind them.
        - '``kn_export`` backs up Services with their Revisions, traffic and image
          digests, as one file or as a tree for git. It can take along what they use,
          and seals Secrets with age.'
        - '``kn_import`` restores a backup, another tool''s export or a live cluster.
          It can change namespaces, names, registries and domains on the way, and
          previews its work with ``--check --diff``.'
        - '``kn_validate`` and ``kn_convert`` work on files, with no cluster.'
        - '``kn_verify`` compares a cluster with a backup or with another cluster.'
        - molecule scenarios that run on any two clusters.
      release_summary: 'The first release. It needs ansible-core 2.16, Python 3.10
        and the ``kubernetes`` client 35, or newer.


        Versions follow semantic versioning. Every release restores the backups of
        all earlier ones.

        '
    release_date: '2026-12-25'
  1.1.0:
    changes:
      bugfixes:
        - A deploy that Knative has yet to pass on to the Configuration is not taken
          for the Revision before it.
        - A missing pull secret, or an unrelated API that is down, only warns. A Revision
          marked ``no-gc`` is backed up.
        - A new entry in ``config-defaults``, on either side, makes no stray Revision.
        - A template that never served gets no traffic. Velero's bucket folders, deploy
          steps as documents, old labels and annotations, and more of Cloud Run's
          settings are read. A broken object that is not selected only warns.
        - An export of an emptied namespace, or onto a full disk, leaves the backup
          as it was. ``kn_convert`` never unseals a Secret. Two git backups at once
          both arrive.
        - OIDC logins save their new refresh token and verify the provider's certificate.
          Prompts of credential plugins are shown. SOCKS5 proxies, ``as-uid`` and
          ``as-user-extra`` work.
        - Of two imports at once, the one that read its source later wins. Importing
          back and forth with ``rename`` settles.
        - Patches and long Secret values no longer reach the output.
        - 'What would fail halfway is refused before the first write: leftovers of
          a Velero restore, too long a tag, and annotations near the size limit. Quotas
          on objects and policies on names no longer refuse a re-sync.'
        - '``kubectl apply``, server-side apply and Helm act at the target as they
          do at the source.'
      major_changes:
        - A Revision without traffic starts no pod, where the target allows an initial
          scale of zero.
        - 'A Secret that was changed at the target is kept. Set ``on_target_changed:
          overwrite`` for the old behaviour.'
        - A Service that only the source's ``config-domain`` kept private gets the
          cluster-local label at the target.
        - A failed re-sync deletes the Revisions that it created, and puts ConfigMaps
          and Secrets back.
        - Credentials from a kubeconfig are not sent to an ``http://`` server. ``tokenFile``
          wins over ``token``, a client certificate over ``exec``, and ``proxy-url``
          over ``NO_PROXY``, all as with kubectl.
        - '``kn_validate`` refuses images that cannot be parsed, port 8008, and autoscaling
          annotations on the Service itself.'
        - '``kn_verify`` fails when nothing is selected or when it would compare a
          cluster with itself. It reports what an import made and the source no longer
          has. ``matches`` is false where anything failed.'
        - '``objects`` in a result includes new namespaces.'
      minor_changes:
        - A module that runs on the controller starts from the installed collection,
          which saves seconds in every task.
        - AWX gets an assessment, an approval that binds and a standby sync. molecule
          gets scenarios for a standby and for many targets.
        - An import starts no more pods than the target has room for, and a wait names
          the pod's own reason.
        - Eventing moves whole, with ``K_SINK`` in restored Revisions. ``include_kinds``
          takes any other namespaced kind, and a warning names what stays behind.
          Helm's release records and namespace annotations move too.
        - The playbooks print a plain table. Reports name their source, target, time,
          options and plan.
        - '``assess.yml`` and ``kn_info`` say what there is, what blocks, what is
          manual and in which order to go. ``kn_diff`` compares two backups.'
        - '``checks`` and ``ingress`` send requests to each Revision before traffic
          moves to it.'
        - '``images`` checks or copies images with ``skopeo``, with ``insecure_registries``
          and ``overwrite_tags``.'
        - '``migrate_hosts`` runs for each host of an inventory, and ``migrate_git_at``
          reads a backup as it was at a given time. Git commits say what changed.'
        - '``names`` and ``exclude`` take ``NAMESPACE/NAME``, and ``include`` also
          filters files.'
        - '``origin``, ``on_target_changed``, ``prune``, ``max_prune``, ``state: absent``
          and ``on_conflict: replace`` keep a standby in step.'
        - '``plan_id`` and ``expect_plan`` bind a run to the preview that was approved.'
        - '``release_holds`` ends the hold that a killed import has left.'
        - '``with_dependencies``, ``rewrite_references``, ``restart_pods`` and ``traffic:
          latest``.'
      release_summary: 'Playbooks and backups of 1.0.0 keep working. The backup format
        is still ``knops.knative/v1``, with more fields.

        The major changes below are the results that differ from 1.0.0.


        To upgrade, install ``requirements.txt`` again, since it gained PySocks. Then,
        for each target that 1.0.0

        restored, **run the import once more, from the source cluster or from a new
        backup.** It adds the origin label

        and the field managers that the team''s next deploy and ``prune`` need. It
        reports each object as ``updated``,

        and restarts no pod.


        The roles of 1.0.0 still work. Those in ``rbac/`` have gained rights that
        give better errors and a cleaner undo.

        '
    release_date: '2026-12-26'
  1.2.0:
    changes:
      bugfixes:
        - A module that cannot start from the installed collection is now packed by
          Ansible as usual, instead of failing.
        - AWX - running ``awx/configure.yml`` again updates the project, and reports
          a change only if there is one.
        - The filters no longer use ``AnsibleFilterError`` where ansible-core has
          its successor.
        - kn_export - An export that could not read something that the backup holds
          now fails, and keeps that backup.
        - kn_export - a backup of nothing now fails, and is not written. It used to
          succeed with a warning.
        - kn_export, kn_convert - A run that is killed while it writes a tree leaves
          the old backup or the new one, and no mix.
        - kn_import - A quantity such as 2e9 in a quota's refusal is read rightly,
          and a pod that no node can run holds no other Service back.
        - kn_import - A tag that a registry hides from one login is no longer taken
          for missing, and so is not overwritten.
        - kn_import - An index whose images are missing no longer passes as present,
          and a partial mirror is named before any copy.
        - kn_import - Only the pull secrets that the kubelet would use are tried.
        - kn_import - Quotas on the number of Services, Deployments and Revisions
          are checked before the first write.
        - kn_import - The denials of skopeo 1.11 and newer are recognised, and a pull
          secret's login needs no base64 padding.
        - kn_import - ``on_conflict=replace`` no longer publishes a Service that was
          made cluster-local at the target.
        - kn_import - ``prune`` and ``state=absent`` no longer delete what may take
          a Kafka topic, offsets or other outside state with it. Name such a kind
          in the new option ``prune_kinds`` to have it deleted.
        - kn_import - ``release_holds`` honours ``all_namespaces`` and ``NAMESPACE/NAME``.
        - kn_import - a deletion honours the keep marks of Helm, Argo CD and Flux,
          and spares what any object may refer to. It also spares what a kind that
          cannot be listed could use, so apply the role ``knops-prune`` again, which
          can now list Ingresses.
        - kn_import - a new Service is held back if a Service that it calls cannot
          be restored.
        - kn_import - a restart of pods that a killed run still owed is made by the
          next run.
        - kn_import - a run that deletes refuses an empty selection, and an ``exclude``
          that is no name or pattern.
        - kn_import - the warnings about Kafka say that a KafkaChannel delivers in
          both clusters, and name a shared external topic.
        - kn_import - what was added to the source's ``default`` ServiceAccount, such
          as a cloud identity, now arrives.
        - kn_import, kn_convert - The manifests in Helm's records follow all maps,
          so a rollback keeps the new names and images.
        - kn_import, kn_export - Argo CD is also recognised by the field manager argocd-application-controller.
        - kn_import, kn_verify - both see the same edits at the target, among them
          ``kubectl scale`` and changed labels. A Deployment under a SinkBinding and
          a rotated pull secret no longer differ for good.
        - migrate role - Backups in git work with an inherited GIT_DIR, and with the
          setting clone.defaultRemoteName.
        - migrate role - a run that deletes now stops at a selection that it does
          not understand, such as a value that Ansible cut at a space, ``migrate-names``
          or ``migrate_only``. Such a slip used to widen the deletion.
      major_changes:
        - The playbook ``drill`` restores a backup into scratch namespaces, times
          that, and removes the copy. AWX gets a template and a schedule for it.
        - '``cutover.yml`` moves live requests to another cluster by steps, and then
          the event sources and CronJobs. ``rollback.yml`` moves them back, and ``activate.yml``
          lets a standby take over. They use the new modules ``kn_shift`` and ``kn_activate``,
          and the roles in ``rbac/cutover.yaml``.'
      minor_changes:
        - A failed playbook quotes the role's file only where a filter or a lookup
          refuses a variable, and its table does not repeat a reason that a warning
          has given.
        - A missing right names the role that has it.
        - AWX - the nightly backup is off until it has answers, and now goes to the
          folder ``knative-nightly``. Name that folder when you restore it, or keep
          the old one with ``migrate_file`` in ``knative_awx_nightly_answers``.
        - AWX - the surveys ask for a report, and whether to release holds. Backup,
          restore and verify can be set up with the built-in Kubernetes credential.
        - An error that stops a Service or a run ends with its code, which ``docs/errors.md``
          explains.
        - Every playbook takes ``migrate_metrics``, for a Pushgateway or the textfile
          collector. ``alerts/`` has rules for Prometheus.
        - Reports have durations, and name the repository and commit of a backup in
          git. A wrong path there lists the backups.
        - The manual has one page for each job. ``ansible-doc`` and ``make reference``
          describe the options and variables.
        - With more than four namespaces, a source is read with one list for each
          kind, where the rights allow that.
        - checks - they may have a ``body`` and the header ``Authorization``, and
          go by a port-forward where the rights allow it.
        - kn_export - a hidden file ``.NAME.matched`` beside a backup says when it
          last matched its source. If you commit backups yourself, add ``.*.matched``
          to ``.gitignore``.
        - kn_export, kn_convert - ``format=manifests`` writes plain objects with a
          ``kustomization.yaml``, for Argo CD or Flux.
        - kn_export, kn_import, kn_info - every object in a selected namespace that
          is neither copied nor made by a controller is named, whatever its kind,
          and a backup remembers those. So is what the target lacks of ClusterRoles
          and classes.
        - kn_import - A warning names each Service whose code goes back because the
          backup is older than what the target last got.
        - kn_import - a Lease at the target notes when it last matched its source,
          and ``kn_verify`` and ``kn_activate`` return that.
        - kn_import - a namespace that is being deleted is named at once, and waited
          for up to ``wait_timeout``.
        - kn_import - an import notes where each object came from, so that one source
          never prunes another's. The first run after the upgrade writes that annotation
          on what it restored earlier, and reports a change. No pod restarts.
        - kn_import - each entry of ``objects`` has its API ``group``, so tables and
          reports tell a core Service from a Knative one.
        - kn_import - references are followed by Kubernetes' conventions in any kind,
          and the maps follow Ingresses and ExternalNames.
        - kn_import - the plan and its ID include pod restarts, and what is deleted
          along with its owner.
        - kn_import - with ``dormant``, event sources, CronJobs and DomainMappings
          arrive switched off. Without it, a warning names each one that acts in both
          clusters.
        - kn_info - each finding has a ``code``.
        - kn_info - says which public host names change.
        - migrate role - ``migrate_prune_kinds`` names kinds that may be deleted although
          something outside the cluster may go with them.
      release_summary: "This release moves live requests and schedules to another\
        \ cluster and back, rehearses a recovery, and names every object\nthat stays\
        \ behind. Playbooks and backups of releases 1.0 and 1.1 keep working. Before\
        \ you upgrade, note these four things:\n\n- **Some deletions now need** ``prune_kinds``.\
        \ ``prune`` and ``state=absent`` keep an object that may take outside state\n\
        \  with it, until you name its kind there. That goes for Kafka's objects,\
        \ for Brokers, Channels and flows that are not in\n  memory, for volume claims,\
        \ for a StatefulSet that deletes its claims, and for an object with a finalizer.\n\
        - **Sealed backups of releases 1.0 and 1.1 may hold a Secret's value in clear**,\
        \ where a deploy tool had copied it into an\n  annotation. Look for those,\
        \ also in git's history, and rotate them.\n- Apply the roles in ``rbac/``\
        \ again. With the old ones, a prune keeps more, and the target has no note\
        \ of its last match.\n- The first import after the upgrade reports a change,\
        \ since it notes where each object came from. No pod restarts. Delete\n  by\
        \ hand what release 1.0 restored and the source has dropped since.\n"
      security_fixes:
        - The temporary files and git clones of a killed run, which may hold plain
          Secrets, are removed by the next run.
        - kn_export, kn_convert - A Secret's annotations are now sealed with its data,
          and their values are hidden in diffs. Sealed backups of releases 1.0.0 and
          1.1.0 still open, but hold a Secret's value in clear where a deploy tool
          had copied it into an annotation. Look for such annotations, also in git's
          history, and rotate those Secrets.
    fragments:
      - ansible.yml
      - awx.yml
      - backups.yml
      - cutover.yml
      - fail-closed.yml
      - outside-programs.yml
      - recovery.yml
      - release.yml
      - slips.yml
    modules:
      - description: Switch the event sources and CronJobs around Knative Services
          on or off
        name: kn_activate
        namespace: ''
      - description: Have another cluster answer a share of the requests to Knative
          Services
        name: kn_shift
        namespace: ''
    release_date: '2026-12-29'
  2.0.0:
    changes:
      breaking_changes:
        - A Service from a Cloud Run export arrives cluster-local, unless the file
          shows that anybody may call it. To publish it as before, add the patch that
          the warning gives to ``patches``.
        - A ``concurrency`` under 16 no longer turns ``max_waiting`` off. To count
          each Service until it serves, as before, set ``max_waiting`` to 0.
        - A cut-over checks NetworkPolicies first. Apply ``rbac/cutover.yaml`` again,
          so that ``knops-shift`` may list them, and then the policy for the forwarder,
          if the preflight prints one. A Service needs room for two forwarder pods.
        - A cut-over does not pass requests that came by HTTPS on in clear text. Give
          ``forward_to`` an ``https://`` URL, or set ``plaintext_forwarding`` where
          the network between the clusters is private or encrypted.
        - A cut-over refuses a Service whose pods are in Istio's or Linkerd's mesh,
          since a forwarder would escape its policies. Exclude it, and move its requests
          with the mesh or with DNS. A cut-over that is under way can still be rolled
          back.
        - A planned hand-over no longer starts what the source has deleted or suspended.
          So do not delete an event source that has no switch before ``activate.yml``.
          Give it the annotation ``knops.knative/may-hold-back=true``, as the refusal
          says.
        - An import refuses to change what Config Sync or kapp manages at the target,
          as it does for Argo CD, and a cut-over refuses it at the source. Take it
          out of that tool, or pause the tool as ``docs/move.md`` says.
        - In an assessment, a right that is missing blocks if the login may write
          Services. Grant the role that is named.
        - No import changes a Service that forwards. To make the old cluster a standby,
          first end its forwarding as ``docs/move.md`` shows.
        - No import changes, and no deletion touches, a namespace that has moved or
          was activated, whether or not it sets ``dormant``, and nothing is deleted
          in one that gets forwarded requests. Deploy to the new cluster, or run ``rollback.yml``
          first. Where nobody uses the target any more, the refusal prints the command
          that removes its marks.
        - The application sees the ``Host`` that its caller used, no longer its name
          at the target. Let it accept the old names.
        - The forwarder's image is ``docker.io/library/caddy:2.11.2``, and one that
          drops headers with an underscore is refused. Mirror that tag, or build your
          ``forwarder_image`` from it.
        - The plan ID of ``cutover.yml`` covers the whole move. Preview it again before
          you approve it.
        - With ``dormant`` not set, an import from a cluster stops if it would newly
          make an event source, a schedule, a worker or a DomainMapping act in both
          clusters. To go on as before, set ``dormant`` to ``false``.
        - With ``eventing`` in ``include``, a missing right to an EventPolicy, a flow
          or a sink stops the run. It used to leave that object out with a warning,
          and a Broker without its EventPolicy admits others. Apply the roles in ``rbac/``
          again.
        - With ``on_target_changed`` not set, an import stops before its first write
          if it would undo an edit at the target. An edited Secret is still kept.
          To go on as before, set ``on_target_changed`` to ``overwrite``, which also
          replaces an edited Secret.
        - With ``rewrite_references`` not set, the address of a Service, a Broker
          or a DomainMapping that is copied in the same run follows the maps. A Revision
          cannot change, so for a target that an earlier release filled with such
          maps, set ``rewrite_references`` to ``false``, or set ``on_conflict`` to
          ``rename`` to mend its addresses.
        - '``activate.yml`` and ``drill.yml`` obey ``migrate_expect_plan`` and ``migrate_require_preview``.
          If a job''s file of variables holds another playbook''s plan ID, give that
          ID on the command line instead.'
        - '``cutover.yml`` refuses ``migrate_release_holds``. Release holds with ``migrate.yml``.'
        - '``dormant`` also switches off workers, Jobs, CronWorkflows and KEDA''s
          kinds, and holds back the Triggers and Subscriptions on Kafka. What a standby
          already has stays active, and each sync names it. Apply the roles in ``rbac/``
          again, and run ``kn_activate`` with ``state: dormant`` at the standby. Before
          that, delete the standby''s Kafka Triggers and Subscriptions while production''s
          are running, and the next sync holds them back. Never delete a Broker, a
          Channel, a Sequence or a Parallel, since its topic goes with it.'
        - '``drill.yml`` proves its wall with two pods that run Caddy, and stops where
          the cluster does not enforce NetworkPolicies, or where the pods are in a
          mesh. In a lent namespace, bind the new role ``knops-drill``. Where the
          cluster cannot pull Caddy''s official image, set ``migrate_forwarder_image``.
          To drill without a wall, set ``migrate_drill_network`` to ``open``.'
        - '``kn_export`` and ``kn_convert`` refuse to write one format into the folder
          of another, and ``kn_export`` fails if a restore could not read its backup.
          Move the files that the error names to a folder of their own.'
        - kn_shift - ``max_error_percent`` is now by how many points the target may
          fail more often than the source, and it also holds for 4xx, redirects, hangs
          and answers that are cut short. If you had raised it to allow for a Service's
          usual errors, remove it. A target that is over twice as slow is left too,
          unless you raise ``max_slowdown``.
        - kn_shift - it marks the Services at the target, and so needs ``patch`` on
          them, which the role ``knops-import`` has.
      bugfixes:
        - A backup is not noted as matching its source while it holds an object that
          the export no longer looks for.
        - A backup or a migration during a gradual rollout has the Revision that still
          serves, and warns that it skips the rest.
        - A re-sync that failed, or a release of a hold, could move traffic to other
          code where Knative's watch of Services was behind. A hold now ends only once
          Knative has seen the Service's spec.
        - A cut-over that is resumed takes each Service through each step that it
          has not passed.
        - A Service that ``on_conflict=replace`` has deleted comes back where Kubernetes'
          garbage collector is slow. The import gave up on what the old one had left.
        - A dormant KafkaSource stays off under KEDA. The next sync mends one that
          release 1.2.0 switched off.
        - A drill says once a minute what its removal waits for, and no longer warns
          of the label ``knops.knative/drill``.
        - A hand-over waits for the Job of a CronJob that forbids a second one, and
          stops a PingSource that is not Ready.
        - An event source stays at the old cluster until all that it feeds has moved,
          and a CronJob moves with the Services that it calls. A Service does not
          move before the consumers of its events.
        - An image that is copied by digest alone gets the tag ``knops-DIGEST``, so
          that no registry cleans it up as untagged.
        - The ``kubectl`` commands in the errors of an import name their cluster.
        - The forwarder keeps a CDN's ``X-Forwarded-Host``, and serves a host name
          with a final dot.
        - The patch that a warning advises for publishing a Service leaves alone those
          that their owners made cluster-local.
        - The warning ``active-in-both`` no longer advises ``activate.yml``, which
          could fail production over.
        - Where ``forward_private_to`` is ``https://`` and an IP address, the certificate
          is checked for the Service's name.
        - '``rollback.yml`` is not stopped by a bad or misspelt variable that it does
          not need, nor by a metrics file that cannot be written.'
      major_changes:
        - A cut-over is planned whole before its first write, and ``--check --diff``
          shows all of it.
        - A rollback ends a cut-over that is still running, and nothing that it does
          not need stops it. With ``migrate_target_is_down`` it brings the schedules
          back too.
        - Each step of a cut-over compares the target with the source's own Revisions,
          in statuses, hangs and speed, and the table and the reports show both sides.
          An idle Service is asked on both sides.
        - The playbook ``status.yml`` says where requests and schedules are, what
          to run next, and whether the old cluster may be turned off.
        - While a step is watched, the source answers a ``GET`` or ``HEAD`` that the
          target fails.
      minor_changes:
        - A Service that is left to its operator names the Revisions, the split and
          the objects that the operator will not make.
        - A module that runs on the controller starts half a second sooner.
        - A dormant import names the Deployments and StatefulSets that stay up, and
          the kinds that may act by themselves.
        - A drill has a plan ID. Its report says whether the wall was proved, who
          ran it, which checks passed, and which Services were not tried.
        - A hand-over moves workers with their ScaledObjects, and never deletes a
          Trigger or a Subscription on Kafka.
        - A warning names each old name that a map leaves in a setting, an annotation
          or a field of an unknown kind.
        - After ``migrate_source_is_down``, each tick that may have been missed is
          named, with the command that runs it.
        - Each entry point of the role documents only the variables that it reads,
          and starts with those that most runs need.
        - Each pod of a drill waits until the wall holds for it, where the cluster
          allows init containers.
        - Every ``kubectl`` command that a run prints names its cluster.
        - Forwarder pods have the label ``knops.knative/forwarder``, and take the
          Service's pull secrets, tolerations and node selector. Their counts are
          read by port-forward where the rights allow it.
        - The assessment names a mesh and HTTPS addresses, and prints the NetworkPolicy
          that a forwarder needs.
        - The copies of a drill can call each other by their cluster-local addresses.
        - The documented nightly backup takes NetworkPolicies, CronJobs, backends
          and RoleBindings too.
        - The role publishes ``migrate_metrics`` in a play of your own too.
        - '``status.yml`` has an AWX template and gauges, and ``alerts/knops.rules.yml``
          alerts on a schedule that is active in both clusters or in neither.'
        - kn_import - a failure returns ``problems``, each with its code, and ``standing``.
        - kn_import - each Service of the result has ``checks_passed``, and a report
          lists each check's method and path.
      release_summary: 'To upgrade, install ``requirements.txt`` again, which now
        has ``cronsim`` and ``pyrage``, and apply the roles in ``rbac/``

        again. Then preview each job with ``--check``. Several defaults have become
        the safe ones, and the list below says how to go

        on in each case. Backups and clusters that earlier releases wrote need no
        step, and a cut-over that release 1.2 began can be

        finished or rolled back.


        This release plans a cut-over whole before its first write, judges each step
        against the source, and says where a move stands.

        '
    fragments:
      - 2.0.0.yml
      - drill.yml
      - one-move.yml
      - role.yml
      - safe-defaults.yml
      - verdict.yml
    release_date: '2026-12-30'
