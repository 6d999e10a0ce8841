apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: firth-corpus
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
