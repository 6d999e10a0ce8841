# Nightly releases, with the store in a bucket. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: firth
resources: [../../base]
components:
  - ../../components/training
  - ../../components/s3-store
  - ../../components/api-key
  - ../../components/monitoring
images:
  - {name: firth, newName: YOUR-REGISTRY/firth, newTag: 0.1.0}
configMapGenerator:
  - name: firth-store
    literals:
      - FIRTH_STORE=s3://YOUR-BUCKET/firth
      - AWS_DEFAULT_REGION=us-east-1
      - FIRTH_POLL_INTERVAL=10  # Each look at a bucket is billed.
