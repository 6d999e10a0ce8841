apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: firth-to-s3
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: service}
  policyTypes: [Egress]
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        - {port: 443, protocol: TCP}
        - {port: 8333, protocol: TCP}  # SeaweedFS
        - {port: 9000, protocol: TCP}  # MinIO
