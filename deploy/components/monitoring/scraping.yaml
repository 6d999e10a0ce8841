apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: firth
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: service}
  endpoints:
    - {port: http, path: /metrics, interval: 30s}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: firth-from-prometheus
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: service}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: http
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
