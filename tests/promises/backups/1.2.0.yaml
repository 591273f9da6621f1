# Written by knops.knative, format: bundle
# Restore it with kn_import or restore.yml; kubectl cannot apply it.
apiVersion: knops.knative/v1
kind: Backup
coverage:
  include:
  - configmaps
  - domainmappings
  - eventing
  - secrets
  - serviceaccounts
  - volumeclaims
  includeKinds:
  - NetworkPolicy.networking.k8s.io
  namespaceUIDs:
    kube-system: "5b0360ab-c0be-43c5-b3fc-4d7638587080"
    shop: "3d9c6cbc-f036-4e10-aa02-e33db76969f7"
  namespaces:
  - shop
  notCopied:
  - concern: it selects shop/cart
    group: policy
    kind: PodDisruptionBudget
    name: cart
    namespace: shop
  objects:
  - ConfigMap shop/settings
  - NetworkPolicy.networking.k8s.io shop/deny
  - Secret shop/login
  services:
  - shop/cart
namespaces:
  shop:
    annotations:
      linkerd.io/inject: enabled
    labels:
      team: retail
services:
- generation: 2
  latestCreated: cart-00002
  latestReady: cart-00002
  manifest:
    apiVersion: serving.knative.dev/v1
    kind: Service
    metadata:
      annotations:
        knops.knative/source-creator: src-admin
        knops.knative/source-last-modifier: src-admin
      deployedBy:
        lastApplied:
          apiVersion: {}
          kind: {}
          metadata:
            annotations: {}
            name: {}
            namespace: {}
          spec:
            template:
              spec:
                containers:
                - envFrom:
                  - configMapRef:
                      name: {}
                  - secretRef:
                      name: {}
                  image: {}
            traffic:
            - percent: {}
              revisionName: {}
              tag: {}
            - latestRevision: {}
              percent: {}
        managedFields:
        - apiVersion: serving.knative.dev/v1
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                ".": {}
                f:kubectl.kubernetes.io/last-applied-configuration: {}
            f:spec:
              ".": {}
              f:template:
                ".": {}
                f:spec:
                  ".": {}
                  f:containers: {}
              f:traffic: {}
          manager: kubectl-client-side-apply
          operation: Update
      name: cart
      namespace: shop
    spec:
      template:
        spec:
          containerConcurrency: 0
          containers:
          - envFrom:
            - configMapRef:
                name: settings
            - secretRef:
                name: login
            image: dev.local/cart:2
            name: user-container
            readinessProbe:
              successThreshold: 1
              tcpSocket:
                port: 0
            resources: {}
          enableServiceLinks: false
          timeoutSeconds: 300
      traffic:
      - latestRevision: false
        percent: 90
        revisionName: cart-00001
        tag: stable
      - latestRevision: true
        percent: 10
  resolvedTraffic:
  - percent: 90
    revision: cart-00001
    tag: stable
  - percent: 10
    revision: cart-00002
  revisions:
  - annotations:
      knops.knative/source-creator: src-admin
    generation: 1
    name: cart-00001
    ready: true
    spec:
      containerConcurrency: 0
      containers:
      - envFrom:
        - configMapRef:
            name: settings
        - secretRef:
            name: login
        image: dev.local/cart:1
        name: user-container
        readinessProbe:
          successThreshold: 1
          tcpSocket:
            port: 0
        resources: {}
      enableServiceLinks: false
      timeoutSeconds: 300
  - annotations:
      knops.knative/source-creator: src-admin
    generation: 2
    name: cart-00002
    ready: true
    spec:
      containerConcurrency: 0
      containers:
      - envFrom:
        - configMapRef:
            name: settings
        - secretRef:
            name: login
        image: dev.local/cart:2
        name: user-container
        readinessProbe:
          successThreshold: 1
          tcpSocket:
            port: 0
        resources: {}
      enableServiceLinks: false
      timeoutSeconds: 300
  url: http://cart.shop.example.com
objects:
- apiVersion: v1
  data:
    MONTH: "08"
  kind: ConfigMap
  metadata:
    deployedBy:
      lastApplied:
        apiVersion: {}
        data:
          MONTH: {}
        kind: {}
        metadata:
          annotations: {}
          name: {}
          namespace: {}
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            ".": {}
            f:MONTH: {}
          f:metadata:
            f:annotations:
              ".": {}
              f:kubectl.kubernetes.io/last-applied-configuration: {}
        manager: kubectl-client-side-apply
        operation: Update
    name: settings
    namespace: shop
- apiVersion: v1
  kind: Secret
  metadata:
    deployedBy:
      managedFields:
      - apiVersion: v1
        fieldsType: FieldsV1
        fieldsV1:
          f:data:
            ".": {}
            f:password: {}
          f:metadata:
            f:annotations:
              ".": {}
              f:deployer.example/copy: {}
          f:type: {}
        manager: python-urllib3
        operation: Update
    name: login
    namespace: shop
  sealedAnnotations:
    deployer.example/copy: YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBYSHAzbnRLM3VCMEdmUml4WUh4Nmo2RUo3K3QrZHZiblF5RUhZNm44M21RCnhTTzNZQTIzaEVMMjYveHpoRXNIdFNxV2VkZHlzWnM5SkREOWpNNFlZbXMKLT4gSys7YEBSLWdyZWFzZSBlPnogQFtwTUFwR2ogemUKK0ZpVmd5U1Z3ZGxiZ1R1amg4K2Vaci84OVZsanJWbHRIaGF0OVplYk5QTzBacm5OVGVUNkxUeGo5ZFdheGwzNQpDdzY1NUdPMW1nNTgrRjVWWW1yYllaZnFySjNPZTlUYzhkWjF5MjdNeVVSaUdrQ3RzbW9UYUEybHFYcWV5ZHJyCmhCWQotLS0gOG4vNVp4TmJrcC9yc0JWRWJrbS8yQkJBVzVUOVZhamlWa0Q0V1ExdldlZwrOkpPaVM8I1LMuC2/2+fYlDxoUIIDB2mVxFxzO6c2QNN3i8LHzf3vv2RPR6nQ=
  sealedData:
    password: YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSAzZDJZVUE1dFdpREozZ1I0MFFoZzdwQWlHZFhodGFXbWJUZVFocTZJQ3dJCjBIeUYyK0VpWWNnVmhZQVRNRU81UFgvUEJ3dHJxdHhUR3dKak5NbnRvOVkKLT4gN29hUUAtZ3JlYXNlIG1xTik+Owp2dnc0RjYxVmRLY2JrL2UrdEQvSzFrN20rRWxmRXBHSVd0UHVETDNlamlSR2ZobjhVb3hZbHgxZ0xZN2tTN25qCk5KRW43R3B5NVJuTGlIdmw1cDNRM2wyeWdnRXNRMTNTUno0TkRuMUlEZmNSMzZTVmtzb0ZnUWg3QXJNCi0tLSBoUmFoYU15MTkyQXJXUjU5T0g2a0ZhODBzZkxHMU9YVzBaMTB0M2lPclRnCpG5LtTShWRxPcqziyT2PY4VXEh4qTeKQiwt14lfBt23+4zDF6cHG76KZgM7ZA==
  sealedFor:
  - age1n5sj6lw224g6kzt2sjg3c6nkhlskrdhztnculaeh0a98eh7lpg5sznlgea
  type: Opaque
  version: c3d98488-7fe5-491d-a5af-f4154dff4d7f/290
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    deployedBy:
      lastApplied:
        apiVersion: {}
        kind: {}
        metadata:
          annotations: {}
          name: {}
          namespace: {}
        spec:
          podSelector: {}
          policyTypes: {}
      managedFields:
      - apiVersion: networking.k8s.io/v1
        fieldsType: FieldsV1
        fieldsV1:
          f:metadata:
            f:annotations:
              ".": {}
              f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:spec:
            f:policyTypes: {}
        manager: kubectl-client-side-apply
        operation: Update
    name: deny
    namespace: shop
  spec:
    podSelector: {}
    policyTypes:
    - Ingress
end: true
