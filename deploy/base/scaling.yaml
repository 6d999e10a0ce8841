apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: firth
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: firth}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: firth
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: service}
