# The `telemetry` profile: a collector, Prometheus, Jaeger and Grafana. See docs/guides/telemetry.md.
# None of them asks who is calling, so their ports are on loopback.
x-watcher: &watcher
  profiles: [telemetry]
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

services:
  collector:
    <<: *watcher
    image: otel/opentelemetry-collector:0.135.0
    command: [--config=/etc/collector.yaml]
    volumes:
      - ./collector.yaml:/etc/collector.yaml:ro
    ports:
      - 127.0.0.1:4318:4318  # For an Alaya that runs outside compose.

  prometheus:
    <<: *watcher
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.size=2GB
      - --web.enable-otlp-receiver
      # Nothing marks a pushed series as ended, so a dead copy's gauges linger for this long.
      - --query.lookback-delta=75s
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yaml:ro
      - prometheus:/prometheus

  jaeger:
    <<: *watcher
    image: jaegertracing/jaeger:2.10.0
    environment:
      JAEGER_LISTEN_HOST: 0.0.0.0
    ports:
      - 127.0.0.1:16686:16686

  grafana:
    <<: *watcher
    image: grafana/grafana:12.2.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/dashboards/alaya.json
      # By default it reports its use, and fetches news and plugins.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
    volumes:
      - ./grafana-sources.yaml:/etc/grafana/provisioning/datasources/alaya.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/alaya.yaml:ro
      - ./dashboard.json:/etc/dashboards/alaya.json:ro
    ports:
      - 127.0.0.1:3000:3000

volumes:
  prometheus:
