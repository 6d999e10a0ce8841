# For `promtool test rules`. Beside each case that fires is a near miss in the namespace `fine`.
rule_files: [rules.yaml]
tests:
  - name: a load that keeps failing, but not one that recovers
    interval: 1m
    input_series:
      - {series: 'firth_reload_failing{namespace="bad", pod="a"}', values: 1x20}
      - {series: 'firth_reload_failing{namespace="bad", pod="b"}', values: 0x20}
      - {series: 'firth_reload_failing{namespace="fine"}', values: 0x12 1x5 0x5}
    alert_rule_test:
      - alertname: FirthReloadFailing
        eval_time: 15m
        exp_alerts: [exp_labels: {namespace: bad, severity: warning}]

  - name: a missed night, but not a model of a day ago or an old alias
    interval: 1m
    input_series:
      - series: firth_model_created_timestamp_seconds{namespace="bad", model="news"}
        values: -130000+0x30
      - series: firth_model_created_timestamp_seconds{namespace="fine", model="news"}
        values: -100000+0x30
      - series: firth_model_created_timestamp_seconds{namespace="fine", model="news@stable"}
        values: -900000+0x30
    alert_rule_test:
      - alertname: FirthModelStale
        eval_time: 20m
        exp_alerts: [exp_labels: {namespace: bad, model: news, severity: warning}]

  - name: 2% of failures, but not unknown words or failed probes
    interval: 1m
    input_series:
      - {series: 'firth_requests_total{namespace="bad", route="/v1/vector", status="200"}', values: 0+98x20}
      - {series: 'firth_requests_total{namespace="bad", route="/v1/vector", status="503"}', values: 0+2x20}
      - {series: 'firth_requests_total{namespace="fine", route="/v1/vector", status="404"}', values: 0+199x20}
      - {series: 'firth_requests_total{namespace="fine", route="/v1/vector", status="503"}', values: 0+1x20}
      - {series: 'firth_requests_total{namespace="fine", route="/readyz", status="503"}', values: 0+50x20}
    alert_rule_test:
      - alertname: FirthErrors
        eval_time: 15m
        exp_alerts: [exp_labels: {namespace: bad, severity: critical}]

  - name: slow single queries, but not slow batches
    interval: 1m
    input_series:
      - {series: 'firth_request_duration_seconds_bucket{namespace="bad", route="/v1/neighbors", le="0.1"}', values: 0+98x20}
      - {series: 'firth_request_duration_seconds_bucket{namespace="bad", route="/v1/neighbors", le="0.25"}', values: 0+100x20}
      - {series: 'firth_request_duration_seconds_bucket{namespace="bad", route="/v1/neighbors", le="+Inf"}', values: 0+100x20}
      - {series: 'firth_request_duration_seconds_bucket{namespace="fine", route="/v1/neighbors", le="0.1"}', values: 0+199x20}
      - {series: 'firth_request_duration_seconds_bucket{namespace="fine", route="/v1/neighbors", le="0.25"}', values: 0+200x20}
      - {series: 'firth_request_duration_seconds_bucket{namespace="fine", route="/v1/neighbors", le="+Inf"}', values: 0+200x20}
      - {series: 'firth_request_duration_seconds_bucket{namespace="fine", route="/v1/neighbors/batch", le="0.1"}', values: 0x20}
      - {series: 'firth_request_duration_seconds_bucket{namespace="fine", route="/v1/neighbors/batch", le="0.25"}', values: 0+50x20}
      - {series: 'firth_request_duration_seconds_bucket{namespace="fine", route="/v1/neighbors/batch", le="+Inf"}', values: 0+50x20}
    alert_rule_test:
      - alertname: FirthSlow
        eval_time: 15m
        exp_alerts: [exp_labels: {namespace: bad, severity: warning}]

  - name: a jump in the share of unknown words, but not a steady high share under more traffic
    interval: 1m
    input_series:
      - {series: 'firth_requests_total{namespace="bad", route="/v1/vector"}', values: 0+100x240}
      - {series: 'firth_unknown_words_total{namespace="bad"}', values: 0+5x180 930+30x59}
      - {series: 'firth_requests_total{namespace="fine", route="/v1/vector"}', values: 0+100x180 18500+500x59}
      - {series: 'firth_unknown_words_total{namespace="fine"}', values: 0+30x180 5550+150x59}
    alert_rule_test:
      - {alertname: FirthUnknownWordsJumped, eval_time: 180m, exp_alerts: []}
      - alertname: FirthUnknownWordsJumped
        eval_time: 215m
        exp_alerts: [exp_labels: {namespace: bad, severity: warning}]

  - name: replicas that are all dead or empty, but not one dead replica of two
    interval: 1m
    input_series:
      - {series: 'up{job="firth", namespace="bad", pod="a"}', values: 0x10}
      - {series: 'up{job="firth", namespace="bad", pod="b"}', values: 1x10}
      - {series: 'up{job="firth", namespace="fine", pod="a"}', values: 0x10}
      - {series: 'up{job="firth", namespace="fine", pod="b"}', values: 1x10}
      - {series: 'firth_model_info{namespace="fine", pod="b"}', values: 1x10}
    alert_rule_test:
      - alertname: FirthDown
        eval_time: 8m
        exp_alerts: [exp_labels: {namespace: bad, severity: critical}]

  - name: no replica at all
    alert_rule_test:
      - alertname: FirthDown
        eval_time: 8m
        exp_alerts: [exp_labels: {job: firth, severity: critical}]
