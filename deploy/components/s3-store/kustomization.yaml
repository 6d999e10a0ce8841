# Keep the store in a bucket. Your overlay names it in the ConfigMap firth-store, and you create
# the Secrets firth-s3-reader and firth-s3-writer, each with AWS_* variables.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [network-policy.yaml]
patches:
  - target: {kind: Deployment, name: firth}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/envFrom
        value: [configMapRef: {name: firth-store}, secretRef: {name: firth-s3-reader}]
  - target: {kind: Deployment, name: firth-console}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {secretRef: {name: firth-s3-writer}}}
  - target: {kind: CronJob, name: firth-train}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/initContainers/0/envFrom/-, value: {secretRef: {name: firth-s3-writer}}}
      - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/envFrom/-, value: {secretRef: {name: firth-s3-writer}}}
