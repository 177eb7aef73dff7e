# Alert rules for Prometheus. Name this file under `rule_files`, and the scrape job `region-balancer`.
groups:
  - name: region-balancer
    rules:
      # After a failover, the instance that is no longer called still shows its last plan.
      - record: region_balancer:recent_plan_age_seconds
        expr: time() - region_balancer_plan_timestamp_seconds < 1800

      - alert: RegionBalancerDown
        expr: up{job="region-balancer"} == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The balancer service at {{ $labels.instance }} does not answer.

      - alert: RegionBalancerNoPlans
        expr: time() - max by (cluster, group) (region_balancer_plan_timestamp_seconds) > 1800
        labels: {severity: warning}
        annotations:
          summary: No plan was made for 30 minutes. See if the master's balancer is on, and read its log.

      - alert: RegionBalancerCallsFail
        expr: sum by (instance, code) (increase(region_balancer_calls_total{code!="OK"}[15m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Calls keep ending with {{ $labels.code }}. The service's log has the cause.

      - alert: RegionBalancerRuleBroken
        expr: >-
          region_balancer_violations{when="after"} > 0
          and on (instance, cluster, group) region_balancer:recent_plan_age_seconds
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: For an hour, each plan has left rule {{ $labels.rule }} broken. The status page says why.

      # A high peak of a load that is too small to matter makes no server hot.
      - alert: RegionBalancerHotServer
        expr: >-
          max by (instance, cluster, group) (region_balancer_peak{when="before", load=~".+_rate"}) > 1.5
          and on (instance, cluster, group) region_balancer_hot_servers{when="before"} > 0
          and on (instance, cluster, group) region_balancer:recent_plan_age_seconds
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: For an hour, a server has had too much traffic. The status page names it.

      - alert: RegionBalancerNeedsOperator
        expr: >-
          region_balancer_advice{kind=~"split|hot_key|add_servers"} > 0
          and on (instance, cluster, group) region_balancer:recent_plan_age_seconds
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Moves alone can't help. The status page has the advice ({{ $labels.kind }}).

      # In shadow mode no move is made, so leave this rule out.
      - alert: RegionBalancerMovesNotMade
        expr: >-
          region_balancer_moves_made_ratio < 0.5
          and on (instance, cluster, group) region_balancer:recent_plan_age_seconds
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: For an hour, the master has made under half of the planned moves.

      - alert: RegionBalancerReloadFailed
        expr: increase(region_balancer_reloads_total{result="failed"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: The service refused a new config or secret, and kept the old one. Its log says why.

      - alert: RegionBalancerRecordsLost
        expr: increase(region_balancer_records_total{result="failed"}[1h]) > 0
        labels: {severity: info}
        annotations:
          summary: Some requests were not recorded. See if the disk is full or slow.
