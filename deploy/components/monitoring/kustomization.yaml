# For the Prometheus Operator, and a Grafana that loads dashboards from ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [scraping.yaml, alerts.yaml]
configMapGenerator:
  - name: firth-dashboard
    files: [firth.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
