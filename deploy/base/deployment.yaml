apiVersion: apps/v1
kind: Deployment
metadata:
  name: firth
spec:  # No `replicas`: each apply would undo the autoscaler's choice.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # They would add FIRTH_* variables, after the Service's name.
      terminationGracePeriodSeconds: 40  # The pause, then a drain of up to 25 s.
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: service}
      containers:
        - name: firth
          image: firth:0.1.0
          args: [serve]
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:  # Only this waits for a model: a restart would not fill an empty store.
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep: {seconds: 10}  # Proxies go on sending requests until they hear of the stop.
          # For versions of up to 1 GiB: two during a reload, and 1 GiB of pinned ones.
          resources:
            requests: {cpu: 500m, memory: 1536Mi, ephemeral-storage: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /tmp}
      volumes:
        - name: cache
          emptyDir: {sizeLimit: 4Gi}
