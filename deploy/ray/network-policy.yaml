# Ray runs whatever code it is sent, so only its own pods and the operator may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: firth-ray
spec:
  podSelector:
    matchLabels: {firth-ray: "true"}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {firth-ray: "true"}
    - ports:
        - port: 8265
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kuberay}
