# Run with `promtool test rules`. A step is five minutes: one round.
rule_files: [../alerts.yaml]
evaluation_interval: 5m
tests:
  - name: a cluster that is well raises no alert, whatever the instance before the failover last saw
    interval: 5m
    input_series:
      - {series: 'up{job="region-balancer", instance="a"}', values: 1x24}
      - {series: 'region_balancer_plan_timestamp_seconds{instance="a", cluster="c"}', values: 0+300x24}
      - {series: 'region_balancer_violations{instance="a", cluster="c", when="before", rule="r"}', values: 3x24}
      - {series: 'region_balancer_violations{instance="a", cluster="c", when="after", rule="r"}', values: 0x24}
      - {series: 'region_balancer_peak{instance="a", cluster="c", when="before", load="write_rate"}', values: 4x24}
      - {series: 'region_balancer_hot_servers{instance="a", cluster="c", when="before"}', values: 0x24}
      - {series: 'region_balancer_advice{instance="a", cluster="c", kind="compact"}', values: 1x24}
      - {series: 'region_balancer_moves_made_ratio{instance="a", cluster="c"}', values: 1x24}
      - {series: 'region_balancer_calls_total{instance="a", code="OK"}', values: 0+1x24}
      - {series: 'region_balancer_calls_total{instance="a", code="INTERNAL"}', values: 0x20 1x4}
      - {series: 'region_balancer_plan_timestamp_seconds{instance="b", cluster="c"}', values: 0x24}
      - {series: 'region_balancer_violations{instance="b", cluster="c", when="after", rule="r"}', values: 3x24}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 2h, exp_samples: []}

  - name: each trouble raises its alert
    interval: 5m
    input_series:
      - {series: 'up{job="region-balancer", instance="b"}', values: 0x24}
      - {series: 'region_balancer_plan_timestamp_seconds{instance="a", cluster="silent"}', values: 0x24}
      - {series: 'region_balancer_plan_timestamp_seconds{instance="a", cluster="c", group="g"}', values: 0+300x24}
      - {series: 'region_balancer_violations{instance="a", cluster="c", group="g", when="after", rule="r"}', values: 3x24}
      - {series: 'region_balancer_peak{instance="a", cluster="c", group="g", when="before", load="read_rate"}', values: 2x24}
      - {series: 'region_balancer_hot_servers{instance="a", cluster="c", group="g", when="before"}', values: 1x24}
      - {series: 'region_balancer_advice{instance="a", cluster="c", group="g", kind="split"}', values: 1x24}
      - {series: 'region_balancer_moves_made_ratio{instance="a", cluster="c", group="g"}', values: 0x24}
      - {series: 'region_balancer_calls_total{instance="a", code="INTERNAL"}', values: 0+1x24}
      - {series: 'region_balancer_reloads_total{instance="a", result="failed"}', values: 0x20 1x4}
      - {series: 'region_balancer_records_total{instance="a", result="failed"}', values: 0x20 1x4}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="RegionBalancerDown"}', value: 1}
          - {labels: '{alertname="RegionBalancerNoPlans"}', value: 1}
          - {labels: '{alertname="RegionBalancerCallsFail"}', value: 1}
          - {labels: '{alertname="RegionBalancerRuleBroken"}', value: 1}
          - {labels: '{alertname="RegionBalancerHotServer"}', value: 1}
          - {labels: '{alertname="RegionBalancerNeedsOperator"}', value: 1}
          - {labels: '{alertname="RegionBalancerMovesNotMade"}', value: 1}
          - {labels: '{alertname="RegionBalancerReloadFailed"}', value: 1}
          - {labels: '{alertname="RegionBalancerRecordsLost"}', value: 1}
