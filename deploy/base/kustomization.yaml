# The service alone. With no store, it answers from the starter model.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, scaling.yaml, network-policy.yaml]
labels:
  - pairs: {app.kubernetes.io/name: firth, app.kubernetes.io/component: service}
    includeSelectors: true
