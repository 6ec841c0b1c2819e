# Three NATS nodes, two copies of every part, and a balancer. See docs/guides/cluster.md.
#
#   export COMPOSE_FILE=compose.yaml:compose.cluster.yaml
#   docker compose up -d --build --wait

x-copy: &copy
  environment:
    ALAYA_NATS_REPLICAS: "3"
  # A part needs any two nodes, and waits for them by itself.
  depends_on: !override
    secrets: {condition: service_completed_successfully}
    postgres: {condition: service_healthy}

x-gateway: &gateway
  <<: *copy
  command:
    [alaya, serve, gateway, --balanced, --host=0.0.0.0, --port=7411, --health-file=/tmp/healthy]

x-node: &node
  extends: {file: compose.yaml, service: nats}
  command:
    - sh
    - -c
    - >-
      exec sh /secrets/nats/run-nats.sh /data nats-server --config=/secrets/nats/node-$$NODE.conf
      --store_dir=/data --addr=0.0.0.0 --port=4222 --http_port=8222

services:
  secrets:
    command:
      - alaya
      - secrets
      - /secrets
      - --nats=nats1:4222,nats2:4222,nats3:4222
      - --routes=nats1:6222,nats2:6222,nats3:6222
      - --postgres=postgres:5432

  # Each has a new volume: a node deletes the streams that it had as a lone server.
  nats1: {<<: *node, environment: {NODE: "1"}, volumes: ["nats1:/data"]}
  nats2: {<<: *node, environment: {NODE: "2"}, volumes: ["nats2:/data"]}
  nats3: {<<: *node, environment: {NODE: "3"}, volumes: ["nats3:/data"]}

  perception: *copy
  governance: *copy
  recall: *copy
  maintenance: *copy
  garden: *copy
  gateway: {<<: *gateway, ports: !override []}

  perception2: {<<: *copy, extends: {file: compose.yaml, service: perception}}
  governance2: {<<: *copy, extends: {file: compose.yaml, service: governance}}
  recall2: {<<: *copy, extends: {file: compose.yaml, service: recall}}
  maintenance2: {<<: *copy, extends: {file: compose.yaml, service: maintenance}}
  garden2: {<<: *copy, extends: {file: compose.yaml, service: garden}}
  gateway2: {<<: *gateway, extends: {file: compose.yaml, service: gateway}, ports: !override []}

  proxy:
    image: traefik:v3.7
    restart: unless-stopped
    user: "10001"
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: {driver: local}
    command:
      - traefik
      - --entrypoints.alaya.address=0.0.0.0:7411
      - --providers.file.filename=/etc/alaya/balancer.yaml
      - --global.checknewversion=false
      - --global.sendanonymoususage=false
    volumes:
      - ./deploy/balancer.yaml:/etc/alaya/balancer.yaml:ro
    ports:
      - ${ALAYA_LISTEN:-127.0.0.1:7411}:7411
    healthcheck:
      interval: 2s
      timeout: 3s
      retries: 5
      start_period: 60s
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:7411/healthz"]

  restore:
    environment:
      ALAYA_NATS_REPLICAS: "3"
    depends_on: !override
      postgres: {condition: service_healthy}
      nats1: {condition: service_healthy}
      nats2: {condition: service_healthy}
      nats3: {condition: service_healthy}

  # `docker compose run --rm replicate` copies a lone server's streams into the cluster.
  nats:
    profiles: [grow]

  replicate:
    profiles: [grow]
    image: alaya-plane:local
    pull_policy: never
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    command: [alaya, replicate, "--from=nats:4222"]
    environment:
      ALAYA_NATS_URL: file:/secrets/nats/nats-url
    volumes:
      - nats-secrets:/secrets/nats:ro
    depends_on:
      nats: {condition: service_healthy}
      nats1: {condition: service_healthy}
      nats2: {condition: service_healthy}
      nats3: {condition: service_healthy}

volumes:
  nats1:
  nats2:
  nats3:
