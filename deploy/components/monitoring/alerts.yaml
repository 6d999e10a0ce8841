apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: firth
spec:
  groups:
    - name: firth
      rules:
        - alert: FirthDown
          # The second half sees replicas that are scraped, but are all dead or have no model.
          expr: |
            absent(up{job="firth"})
            or count by (namespace) (up{job="firth"}) unless count by (namespace) (firth_model_info)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica serves a model.

        - alert: FirthReloadFailing
          expr: max by (namespace) (firth_reload_failing) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Something in the store cannot be loaded. The service's log says what and why.

        - alert: FirthModelStale
          # An alias, such as news@stable, is meant to stay where it was put.
          expr: |
            time() - min by (namespace, model) (firth_model_created_timestamp_seconds{model!~".*@.*"})
            > 36 * 3600
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.model }} is over 36 hours old. Read the last training job's log."

        - alert: FirthErrors
          expr: |
            sum by (namespace) (rate(firth_requests_total{route=~"/v1/.*", status=~"5.."}[5m]))
            / sum by (namespace) (rate(firth_requests_total{route=~"/v1/.*"}[5m])) > 0.01
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Over 1% of requests fail. A 503 means overload, or no model.

        - alert: FirthSlow
          # Single queries only: a batch takes as long as its size.
          expr: |
            histogram_quantile(0.99, sum by (namespace, le) (rate(
              firth_request_duration_seconds_bucket{route=~"/v1/(vector|similarity|neighbors|analogy)"}[5m]
            ))) > 0.1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The 99th percentile of latency is over 100 ms.

        - alert: FirthUnknownWordsJumped
          # Unknown words for each request: twice the last day's, plus 0.05 lest a few raise it.
          expr: |
            sum by (namespace) (rate(firth_unknown_words_total[15m]))
            / sum by (namespace) (rate(firth_requests_total{route=~"/v1/.*"}[15m]))
            > 0.05 + 2
            * sum by (namespace) (rate(firth_unknown_words_total[1d] offset 1h))
            / sum by (namespace) (rate(firth_requests_total{route=~"/v1/.*"}[1d] offset 1h))
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Unknown words have doubled. If a release did that, run `firth rollback`.
