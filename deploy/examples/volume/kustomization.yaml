# Nightly releases, with the store on a shared volume. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: firth
resources: [../../base]
components:
  - ../../components/training
  - ../../components/volume-store
  - ../../components/api-key
  - ../../components/monitoring
images:
  - {name: firth, newName: YOUR-REGISTRY/firth, newTag: 0.1.0}
