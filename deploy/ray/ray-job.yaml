apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: firth-train
spec:
  entrypoint: firth train s3://YOUR-BUCKET/text --store s3://YOUR-BUCKET/firth --ray auto
  shutdownAfterJobFinishes: true
  submitterPodTemplate:
    metadata: &labels
      labels: {firth-ray: "true"}
    spec:
      restartPolicy: Never
      <<: &pod
        automountServiceAccountToken: false
        enableServiceLinks: false
        securityContext:
          runAsNonRoot: true
          runAsUser: 10001
          runAsGroup: 10001
          seccompProfile: {type: RuntimeDefault}
        volumes:
          - {name: scratch, emptyDir: {}}  # The encoded corpus, and what Ray spills.
      containers:
        - name: submitter
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          <<: &container
            image: YOUR-REGISTRY/firth:0.1.0-ray
            env:
              - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
            envFrom:
              - secretRef: {name: firth-s3-writer}
            securityContext:
              readOnlyRootFilesystem: true
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
            volumeMounts:
              - {name: scratch, mountPath: /tmp}
  rayClusterSpec:
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}  # The head keeps the last merge, and publishes.
      template:
        metadata: *labels
        spec:
          <<: *pod
          containers:
            - name: head
              <<: *container
              resources:
                limits: {cpu: "4", memory: 32Gi}
              # The operator's own probes may need wget, which the image lacks.
              readinessProbe: &dashboard {tcpSocket: {port: 8265}}
              livenessProbe: {<<: *dashboard, initialDelaySeconds: 120}
    workerGroupSpecs:
      - groupName: workers
        replicas: 8
        minReplicas: 8
        maxReplicas: 8
        rayStartParams: {}
        template:
          metadata: *labels
          spec:
            <<: *pod
            containers:
              - name: worker
                <<: *container
                resources:
                  limits: {cpu: "16", memory: 32Gi}
                readinessProbe: &agent {tcpSocket: {port: 52365}}
                livenessProbe: {<<: *agent, initialDelaySeconds: 120}
