# In: this namespace, and those labelled firth-client=true. Out: nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: firth
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: service}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: http
      from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {firth-client: "true"}
