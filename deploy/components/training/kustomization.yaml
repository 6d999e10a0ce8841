# Train every night. List this first, then one of the stores, which adds itself to these pods.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [cron-job.yaml, console.yaml, corpus.yaml]
