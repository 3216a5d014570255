name: graphfnd

x-graphfnd: &graphfnd
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  depends_on:
    neo4j:
      condition: service_healthy
  environment:
    GRAPHFND_NEO4J_URI: bolt://neo4j:7687
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD in docker/.env}
    GRAPHFND_TOKEN: ${GRAPHFND_TOKEN:?set GRAPHFND_TOKEN in docker/.env}
    GRAPHFND_WEBHOOK: ${GRAPHFND_WEBHOOK:-}
    GRAPHFND_CHAT: ${GRAPHFND_CHAT:-}
  volumes:
    - project:/project
    - cache:/cache
    - ./graphfnd.toml:/project/graphfnd.toml:ro
    - ./inbox:/project/inbox

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD in docker/.env}
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_dbms_usage__report_enabled: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://localhost:7474"]
      interval: 10s
      start_period: 60s

  scheduler:
    <<: *graphfnd
    command: [schedule]
    stop_grace_period: 10m
    healthcheck:
      test: [CMD-SHELL, "find /project/scheduler.alive -mmin -2 | grep -q ."]
      interval: 60s
      start_period: 60s

  desk:
    <<: *graphfnd
    command: [serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/health')"]
      interval: 30s
      start_period: 60s

volumes:
  neo4j:
  project:
  cache:
