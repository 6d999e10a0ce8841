# A pod for uploading text and for `firth rollback`, since the service's pods cannot write.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: firth-console
spec:
  replicas: 0  # Scale it to 1 while you need it.
  selector:
    matchLabels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: console}
  template:
    metadata:
      labels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: console}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: firth
          image: firth:0.1.0
          command: [sleep, infinity]
          envFrom:
            - configMapRef: {name: firth-store}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 4Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: corpus, mountPath: /corpus}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 4Gi}
        - name: corpus
          persistentVolumeClaim: {claimName: firth-corpus}
