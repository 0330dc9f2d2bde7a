# Neo4j Community with Browser, reachable from this computer only.
#
#   export NEO4J_PASSWORD=...      # eight characters or more, with no slash
#   docker compose up --detach --wait
#   vaxgraph neo4j connect bolt://127.0.0.1:7687
#
# The password is set when the volume is first filled; a later one has no effect.
#
# With the API too, for the study in ./study or in VAXGRAPH_STUDY:
#
#   export VAXGRAPH_TOKEN=...      # 16 characters or more
#   docker compose --profile api up --detach --wait
name: vaxgraph

services:
  neo4j:
    image: neo4j:5.26-community
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to eight characters or more, with no slash}"
      NEO4J_server_default__advertised__address: "127.0.0.1"
      NEO4J_server_memory_heap_max__size: "${NEO4J_HEAP:-2g}"
      NEO4J_server_memory_pagecache_size: "${NEO4J_PAGE_CACHE:-1g}"
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      # By default Browser also draws every month's ties between the nodes of a result.
      NEO4J_browser_post__connect__cmd: "config autoComplete: false"
      # Stops the calls that Browser's page makes to outside services.
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; font-src 'self' data:;
        style-src 'self' 'unsafe-inline'; base-uri 'none'; object-src 'none';
        frame-ancestors 'none'; connect-src 'self' ws://127.0.0.1:7687 ws://localhost:7687
        http://127.0.0.1:7687 http://localhost:7687
    volumes:
      - data:/data
    healthcheck:
      # The web server starts after the database and Bolt, and its root needs no password.
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:7474/"]
      interval: 5s
      timeout: 5s
      retries: 12
      start_period: 60s
    # Time to write the database out, so that the next start needs no recovery.
    stop_grace_period: 2m

  api:
    profiles: [api]
    build: .
    # It must be able to read the study, and under --pseudonyms the key that only its owner can.
    user: "${VAXGRAPH_UID:-1000}"
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      # Not marked as required, or Neo4j alone would need it too. The server insists on it.
      VAXGRAPH_TOKEN: "${VAXGRAPH_TOKEN:-}"
      NEO4J_PASSWORD: "${NEO4J_PASSWORD}"
      # The study knows Neo4j as 127.0.0.1, which here is the API's own container.
      VAXGRAPH_NEO4J_HOST: neo4j
    volumes:
      - type: bind
        source: "${VAXGRAPH_STUDY:-./study}"
        target: /study
        read_only: true
        bind:
          create_host_path: false
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
