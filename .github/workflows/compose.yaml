name: compose

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  up:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      ALAYA_EMBEDDINGS: "off"
      ALAYA_INFERENCE: "off"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: One node
        run: |
          docker compose up -d --build --wait
          curl --fail --silent --show-error http://127.0.0.1:7411/readyz
          docker compose exec -T gateway python - < deploy/smoke.py

      - name: Nothing is lost by killing it all
        run: |
          docker compose kill
          docker compose up -d --wait
          docker compose exec -T -e SMOKE_RUNS=2 gateway python - < deploy/smoke.py
          docker compose down
          echo COMPOSE_FILE=compose.yaml:compose.cluster.yaml >> "$GITHUB_ENV"

      - name: Grown to three nodes
        run: |
          docker compose run --rm replicate
          docker compose stop nats
          docker compose up -d --wait
          curl --fail --silent --show-error --retry 5 http://127.0.0.1:7411/readyz
          docker compose exec -T -e SMOKE_RUNS=3 gateway python - http://proxy:7411 < deploy/smoke.py
        env:
          ALAYA_ALLOWED_HOSTS: proxy

      - name: Without a node, and without one copy of each part
        run: |
          docker compose kill nats1 gateway2 perception2 governance2 recall2 maintenance2 garden2
          docker compose exec -T -e SMOKE_RUNS=4 -e SMOKE_NODE_DOWN=1 gateway \
            python - http://proxy:7411 < deploy/smoke.py

      - name: A new cluster
        run: |
          docker compose --profile grow down --volumes
          docker compose up -d --wait
          docker compose exec -T gateway python - < deploy/smoke.py

      - name: Logs
        if: failure()
        run: |
          docker compose ps --all
          docker compose logs --tail 100
