# Ask for a key on /v1. It is `key` in the Secret firth-api-key, which you create.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: firth}
      spec:
        template:
          spec:
            containers:
              - name: firth
                env:
                  - name: FIRTH_API_KEY
                    valueFrom:
                      secretKeyRef: {name: firth-api-key, key: key}
