apiVersion: v1
kind: Service
metadata:
  name: firth
spec:
  ports:
    - {name: http, port: 80, targetPort: http}
