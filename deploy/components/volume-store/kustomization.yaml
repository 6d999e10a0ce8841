# Keep the store on a shared volume. The service mounts it read-only.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [claim.yaml]
configMapGenerator:
  - name: firth-store
    literals: [FIRTH_STORE=/store/models]  # Not the volume's root, which may hold lost+found.
patches:
  - target: {kind: Deployment, name: firth}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom, value: [configMapRef: {name: firth-store}]}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: store, mountPath: /store, readOnly: true}}
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: store, persistentVolumeClaim: {claimName: firth-store}}}
  - target: {kind: Deployment, name: firth-console}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: store, mountPath: /store}}
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: store, persistentVolumeClaim: {claimName: firth-store}}}
  - target: {kind: CronJob, name: firth-train}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/initContainers/0/volumeMounts/-, value: {name: store, mountPath: /store}}
      - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/volumeMounts/-, value: {name: store, mountPath: /store}}
      - {op: add, path: /spec/jobTemplate/spec/template/spec/volumes/-, value: {name: store, persistentVolumeClaim: {claimName: firth-store}}}
