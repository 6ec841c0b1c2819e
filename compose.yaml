# Alaya for a team: `docker compose up -d --wait`. See docs/guides/deploy.md.
name: alaya

include: [deploy/telemetry/compose.yaml]

x-image: &image
  image: alaya-plane:local
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging {driver: local}  # It rotates, and Docker's default grows without end.

x-checks: &checks
  interval: 2s
  timeout: 3s
  retries: 5
  start_period: 60s

x-part: &part
  <<: *image
  restart: unless-stopped
  stop_grace_period: 15s
  depends_on:
    nats: {condition: service_healthy}
    postgres: {condition: service_healthy}
  healthcheck:
    <<: *checks
    test: [CMD-SHELL, "find /tmp/healthy -newermt '10 seconds ago' | grep -q ."]

x-telemetry: &telemetry
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
  OTEL_EXPORTER_OTLP_HEADERS: ${OTEL_EXPORTER_OTLP_HEADERS:-}
  OTEL_METRIC_EXPORT_INTERVAL: ${OTEL_METRIC_EXPORT_INTERVAL:-}
  OTEL_METRICS_EXPORTER: ${OTEL_METRICS_EXPORTER:-}
  OTEL_TRACES_EXPORTER: ${OTEL_TRACES_EXPORTER:-}
  OTEL_TRACES_SAMPLER: ${OTEL_TRACES_SAMPLER:-}
  OTEL_TRACES_SAMPLER_ARG: ${OTEL_TRACES_SAMPLER_ARG:-}
  OTEL_RESOURCE_ATTRIBUTES: ${OTEL_RESOURCE_ATTRIBUTES:-}

x-policy: &policy
  <<: *telemetry
  ALAYA_POLICY: ${ALAYA_POLICY:-team}
  ALAYA_PRIVACY: ${ALAYA_PRIVACY:-personal}

services:
  # Runs once. Each part mounts only the folder with its own credentials.
  secrets:
    <<: *image
    build:
      context: .
      dockerfile: deploy/Dockerfile
    pull_policy: build
    command: [alaya, secrets, /secrets, --nats, "nats:4222", --postgres, "postgres:5432"]
    volumes:
      - nats-secrets:/secrets/nats
      - postgres-secrets:/secrets/postgres
      - gateway-secrets:/secrets/gateway
      - perception-secrets:/secrets/perception
      - governance-secrets:/secrets/governance
      - recall-secrets:/secrets/recall
      - maintenance-secrets:/secrets/maintenance

  nats:
    image: nats:2.15-alpine
    labels:
      # Raise it when `alaya secrets` writes other users or rights, so that `up` restarts NATS.
      alaya.accounts: "2"
    logging: *logging
    restart: unless-stopped
    command:
      - sh
      - -c
      # Streams that were made with no accounts are in the folder `$G`, and move to Alaya's.
      - >-
        test -d /data/jetstream/ALAYA || mv /data/jetstream/?G /data/jetstream/ALAYA 2>/dev/null;
        exec sh /secrets/nats/run-nats.sh /data nats-server --config=/secrets/nats/nats.conf
        --store_dir=/data --addr=0.0.0.0 --port=4222 --http_port=8222
    volumes:
      - nats-secrets:/secrets/nats:ro,nocopy
      - nats:/data
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    logging: *logging
    shm_size: 256m
    command:
      - postgres
      - --listen_addresses=0.0.0.0
      - --port=5432
      - --max_connections=200
      - --shared_buffers=256MB
      - --max_wal_size=8GB
      # Forgotten words would linger in a recycled WAL segment, and in the server's log.
      - --wal_recycle=off
      - --log_error_verbosity=terse
      - --log_min_error_statement=panic
    environment:
      POSTGRES_USER: alaya
      POSTGRES_DB: alaya
      POSTGRES_PASSWORD_FILE: /docker-entrypoint-initdb.d/password
    volumes:
      # Without nocopy, Docker would give the empty volume to root before `secrets` fills it.
      - postgres-secrets:/docker-entrypoint-initdb.d:ro,nocopy
      - postgres:/var/lib/postgresql
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=alaya]

  perception:
    <<: *part
    command: [alaya, serve, perception, --health-file=/tmp/healthy]
    environment:
      <<: *policy
      ALAYA_NATS_URL: file:/secrets/perception/nats-url
      ALAYA_DATABASE_URL: file:/secrets/perception/database-url
      ALAYA_EXTRACTION: ${ALAYA_EXTRACTION:-host_worker}
      ALAYA_EXTRACTION_URL: ${ALAYA_EXTRACTION_URL:-}
      ALAYA_EXTRACTION_MODEL: ${ALAYA_EXTRACTION_MODEL:-}
      ALAYA_EXTRACTION_KEY: ${ALAYA_EXTRACTION_KEY:-}
      ALAYA_EXTRACTORS: ${ALAYA_EXTRACTORS:-}
    volumes:
      - perception-secrets:/secrets/perception:ro

  governance:
    <<: *part
    command: [alaya, serve, governance, --health-file=/tmp/healthy]
    environment:
      <<: *policy
      ALAYA_INFERENCE: ${ALAYA_INFERENCE:-local}
      ALAYA_NATS_URL: file:/secrets/governance/nats-url
      ALAYA_DATABASE_URL: file:/secrets/governance/database-url
      ALAYA_OWNER_TOKEN: file:/secrets/governance/owner-token
      ALAYA_TRIAGE_URL: ${ALAYA_TRIAGE_URL:-}
      ALAYA_TRIAGE_MODEL: ${ALAYA_TRIAGE_MODEL:-}
      ALAYA_TRIAGE_KEY: ${ALAYA_TRIAGE_KEY:-}
    volumes:
      - governance-secrets:/secrets/governance:ro
      - cache:/cache

  recall:
    <<: *part
    command: [alaya, serve, recall, --health-file=/tmp/healthy]
    environment:
      <<: *policy
      ALAYA_EMBEDDINGS: ${ALAYA_EMBEDDINGS:-local}
      ALAYA_EMBEDDINGS_MODEL: ${ALAYA_EMBEDDINGS_MODEL:-}
      ALAYA_EMBEDDINGS_KEY: ${ALAYA_EMBEDDINGS_KEY:-}
      ALAYA_CHAT_URL: ${ALAYA_CHAT_URL:-}
      ALAYA_CHAT_MODEL: ${ALAYA_CHAT_MODEL:-}
      ALAYA_CHAT_KEY: ${ALAYA_CHAT_KEY:-}
      ALAYA_NATS_URL: file:/secrets/recall/nats-url
      ALAYA_DATABASE_URL: file:/secrets/recall/database-url
      ALAYA_LOG_MISSES: ${ALAYA_LOG_MISSES:-0}
    volumes:
      - recall-secrets:/secrets/recall:ro
      - cache:/cache

  maintenance:
    <<: *part
    command: [alaya, serve, maintenance, --health-file=/tmp/healthy]
    environment:
      <<: *telemetry
      ALAYA_SEAL_SECONDS: ${ALAYA_SEAL_SECONDS:-30}
      ALAYA_GARDEN_SECONDS: ${ALAYA_GARDEN_SECONDS:-60}
      ALAYA_NATS_URL: file:/secrets/maintenance/nats-url
      ALAYA_DATABASE_URL: file:/secrets/maintenance/database-url
    volumes:
      - maintenance-secrets:/secrets/maintenance:ro

  garden:
    <<: *part
    command: [alaya, serve, garden, --health-file=/tmp/healthy]
    environment:
      <<: *telemetry
      ALAYA_NATS_URL: file:/secrets/maintenance/nats-url
      ALAYA_DATABASE_URL: file:/secrets/maintenance/database-url
    volumes:
      - maintenance-secrets:/secrets/maintenance:ro

  gateway:
    <<: *part
    command: [alaya, serve, gateway, --host=0.0.0.0, --port=7411, --health-file=/tmp/healthy]
    environment:
      <<: *telemetry
      ALAYA_NATS_URL: file:/secrets/gateway/nats-url
      # Until it is set, the gateway answers only under a loopback name.
      ALAYA_PUBLIC_URL: ${ALAYA_PUBLIC_URL:-}
      ALAYA_ALLOWED_HOSTS: ${ALAYA_ALLOWED_HOSTS:-}
      ALAYA_ALLOWED_ORIGINS: ${ALAYA_ALLOWED_ORIGINS:-}
      ALAYA_PROXY_HEADER: ${ALAYA_PROXY_HEADER:-}
      ALAYA_PROXY_ADDRESSES: ${ALAYA_PROXY_ADDRESSES:-}
      ALAYA_RATE_LIMIT: ${ALAYA_RATE_LIMIT:-}
      ALAYA_SIGN_IN_RATE: ${ALAYA_SIGN_IN_RATE:-}
      ALAYA_CALLS_AT_ONCE: ${ALAYA_CALLS_AT_ONCE:-}
      ALAYA_PENDING_ITEMS: ${ALAYA_PENDING_ITEMS:-}
      # For `docker compose exec gateway alaya ...`, which acts as the owner.
      ALAYA_URL: http://127.0.0.1:7411
      ALAYA_TOKEN: file:/secrets/gateway/owner-token
    volumes:
      - gateway-secrets:/secrets/gateway:ro
    ports:
      - ${ALAYA_LISTEN:-127.0.0.1:7411}:7411

  # `docker compose run --rm -T restore - < FILE`, while no other part runs. See docs/guides/backup.md.
  restore:
    <<: *part
    profiles: [restore]
    restart: "no"
    healthcheck: {disable: true}
    entrypoint: [alaya, restore, --direct]
    environment:
      <<: *policy
      ALAYA_NATS_URL: file:/secrets/nats/nats-url
      ALAYA_DATABASE_URL: file:/secrets/postgres/database-url
    volumes:
      - nats-secrets:/secrets/nats:ro
      - postgres-secrets:/secrets/postgres:ro

volumes:
  nats:  # The only copy of what Alaya knows.
  postgres:
  cache:
  nats-secrets:
  postgres-secrets:
  gateway-secrets:
  perception-secrets:
  governance-secrets:
  recall-secrets:
  maintenance-secrets:
