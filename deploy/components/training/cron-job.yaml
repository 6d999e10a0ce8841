apiVersion: batch/v1
kind: CronJob
metadata:
  name: firth-train
spec:
  schedule: 0 2 * * *
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0  # A model that a gate refused would be refused again.
      activeDeadlineSeconds: 43200  # A job that hangs must not cost the next night too.
      template:
        metadata:
          labels: {app.kubernetes.io/name: firth, app.kubernetes.io/component: training}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          initContainers:  # So that pruning follows only a good night.
            - name: train
              image: firth:0.1.0
              args: [train, /corpus/text, --min-overlap, "0.3"]
              envFrom:
                - configMapRef: {name: firth-store}
              resources:
                requests: {cpu: "2", memory: 6Gi, ephemeral-storage: 20Gi}
                limits: {cpu: "2", memory: 6Gi}
              securityContext:
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: scratch, mountPath: /tmp}
                - {name: corpus, mountPath: /corpus, readOnly: true}
          containers:
            - name: prune
              image: firth:0.1.0
              args: [prune]
              envFrom:
                - configMapRef: {name: firth-store}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 512Mi}
              securityContext:
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: scratch, mountPath: /tmp}
          volumes:
            - name: scratch
              emptyDir: {sizeLimit: 20Gi}
            - name: corpus
              persistentVolumeClaim: {claimName: firth-corpus}
