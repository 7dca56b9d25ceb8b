# Crossclaim scaled out. docs/deployment.md says how to run it.
name: crossclaim

x-environment: &environment
  CROSSCLAIM_NEO4J_URI: bolt://neo4j:7687
  CROSSCLAIM_NEO4J_PASSWORD: ${CROSSCLAIM_NEO4J_PASSWORD:?choose a password of at least 8 characters}
  CROSSCLAIM_BROKER_URL: redis://redis:6379/0

x-crossclaim: &crossclaim
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment: *environment
  volumes:
    - models:/cache
  depends_on:
    neo4j: {condition: service_healthy}
    redis: {condition: service_healthy}
    models: {condition: service_completed_successfully}

x-worker: &worker
  <<: *crossclaim
  command: [worker]
  healthcheck:
    # The worker touches this file each time its heartbeat reaches Neo4j.
    test: [CMD-SHELL, "find ~/.local/share/crossclaim/run/heartbeat -mmin -1 | grep -q ."]
    interval: 30s
    start_period: 2m

services:
  neo4j:
    image: neo4j:2026.10.2-community
    restart: unless-stopped
    environment:
      # NEO4J_AUTH cannot hold a password with a slash, and the image logs the value that it rejects.
      INITIAL_PASSWORD: ${CROSSCLAIM_NEO4J_PASSWORD:?choose a password of at least 8 characters}
      EXTENSION_SCRIPT: /set-password.sh
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
    volumes:
      - neo4j:/data
    configs:
      - {source: set-password, target: /set-password.sh}
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://localhost:7474"]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    # Jobs live in Neo4j, so the broker has nothing to keep.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  models:
    build: .
    command: [setup]
    environment: *environment
    volumes:
      - models:/cache

  api:
    <<: *crossclaim
    environment:
      <<: *environment
      CROSSCLAIM_WORKERS: "0"
      CROSSCLAIM_API_KEY: ${CROSSCLAIM_API_KEY:?choose a key for clients of the API}
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 2m

  worker: *worker

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args: {TORCH_BACKEND: cu132}
    environment:
      <<: *environment
      CROSSCLAIM_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

configs:
  set-password:
    content: |
      if [ ! -d /data/databases/system ]; then
        neo4j-admin dbms set-initial-password -- "$$INITIAL_PASSWORD"
        chown -R neo4j:neo4j /data /logs
      fi

volumes:
  neo4j:
  models:
