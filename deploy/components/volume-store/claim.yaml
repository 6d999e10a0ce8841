apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: firth-store
spec:
  accessModes: [ReadWriteMany]  # The replicas and the trainer run on different nodes.
  resources:
    requests: {storage: 20Gi}
