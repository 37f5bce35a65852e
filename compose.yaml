# The hardened mesh. `make up` makes its secrets and starts it, and `python3 -m mesh compose ...` runs any
# other Compose command on it. docs/mesh.md is the guide.
name: webstack

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  ulimits: {core: 0} # A core file would put URLs on disk. So would swap, hence each memswap_limit.
  sysctls: {net.ipv4.ip_forward: 0} # A container on two networks must not join them.
  tmpfs: ["/tmp:size=64m,mode=1777"]
  pids_limit: 128
  logging: {driver: json-file, options: {max-size: 10m, max-file: "3"}}

# Only the mesh's own names resolve. Some engines forward other names even from an internal network.
x-inside: &inside
  <<: *hardened
  dns: 127.0.0.1

x-check: &check {interval: 5s, timeout: 15s, retries: 5, start_period: 3m}

x-build: &build
  context: ${MESH_SOURCE:-.}
  args: {PACKAGES_AS_OF: "${MESH_PACKAGES_AS_OF:-}"}

x-worker: &worker
  <<: *inside
  pull_policy: never
  stop_grace_period: 100s # Our services drain for up to 95 s.
  healthcheck: {<<: *check, test: [CMD, curl, -fsS, "http://127.0.0.1:8790/healthz"]}

x-worker-settings: &worker-settings
  WEBSTACK_WORKER_TOKEN: ${MESH_WORKER_TOKEN:?run make up}
  WEBSTACK_LOG_LEVEL: ${WEBSTACK_LOG_LEVEL:-}

x-tier1: &tier1
  <<: *worker
  networks: [convert]
  tmpfs: ["/tmp:size=256m,mode=1777"]
  mem_limit: 3g
  memswap_limit: 3g

x-tier3: &tier3
  <<: *worker
  depends_on: [proxy]
  networks: [browse]
  tmpfs: ["/tmp:size=512m,mode=1777"]
  shm_size: 256m
  mem_limit: 3g
  memswap_limit: 3g
  pids_limit: 1024

x-tier3-settings: &tier3-settings
  <<: *worker-settings
  WEBSTACK_PROXY_URL: http://proxy:8789
  WEBSTACK_BROWSER_TABS: ${WEBSTACK_BROWSER_TABS:-}
  WEBSTACK_BROWSER_IDLE_SECONDS: ${WEBSTACK_BROWSER_IDLE_SECONDS:-}

x-tier4: &tier4
  <<: *worker
  depends_on: [camofox]
  networks: [browse]
  mem_limit: 512m
  memswap_limit: 512m

x-tier4-settings: &tier4-settings
  <<: *worker-settings
  WEBSTACK_CAMOFOX_URL: http://camofox:9377
  WEBSTACK_CAMOFOX_KEY: ${MESH_CAMOFOX_KEY:?run make up}
  WEBSTACK_CAMOFOX_TABS: ${WEBSTACK_CAMOFOX_TABS:-}
  WEBSTACK_PERSISTENT_SITES: ${WEBSTACK_PERSISTENT_SITES:-}

x-router: &router
  <<: *hardened
  pull_policy: never
  env_file: ["${MESH_HOME:-secrets}/settings.env"]
  networks: [core, outside]
  dns_search: . # While a service is down, its name must not find a machine on the LAN.
  stop_grace_period: 100s
  mem_limit: 2g
  memswap_limit: 2g
  pids_limit: 256
  healthcheck: {<<: *check, test: [CMD, curl, -fsS, "http://127.0.0.1:8787/healthz"]}

x-router-settings: &router-settings
  WEBSTACK_HOST: 0.0.0.0
  WEBSTACK_PORT: 8787
  WEBSTACK_DATA_DIR: /data
  WEBSTACK_SEARXNG_URL: ${WEBSTACK_SEARXNG_URL:-http://searxng:8080}

services:
  router:
    <<: *router
    image: ${MESH_IMAGES:-webstack}-router:${MESH_TAG:?run make up}
    build: {<<: *build, target: router}
    # This is also the order of stopping: the router drains while its workers still run.
    depends_on:
      relay: {condition: service_started}
      valkey: {condition: service_started}
      searxng: {condition: service_started}
      postgres: {condition: service_healthy, required: false}
    ports: ["127.0.0.1:${MESH_PORT:-8787}:8787"]
    volumes: ["data:/data"]
    environment:
      <<: *router-settings
      WEBSTACK_TOKEN: ${MESH_TOKEN:?run make up}
      WEBSTACK_SECRET: ${MESH_SECRET:?run make up}
      WEBSTACK_WORKER_TOKEN: ${MESH_WORKER_TOKEN}
      WEBSTACK_TIER1_URL: http://relay:8791
      WEBSTACK_TIER3_URL: http://relay:8793
      WEBSTACK_TIER4_URL: ${WEBSTACK_TIER4_URL:-${MESH_HAS_TIER4:+http://relay:8794}}
      WEBSTACK_LIMITER_URL: ${WEBSTACK_LIMITER_URL:-valkey://:${MESH_VALKEY_PASSWORD}@valkey:6379/0}
      WEBSTACK_JOBS_URL: ${WEBSTACK_JOBS_URL:-${MESH_JOBS_URL:-}}

  relay:
    <<: *worker
    image: ${MESH_IMAGES:-webstack}-relay:${MESH_TAG}
    build: {<<: *build, target: relay}
    depends_on:
      tier1: {condition: service_healthy}
      tier3: {condition: service_healthy}
      tier4: {condition: service_healthy, required: false}
    networks: {core: {aliases: [relay.core]}, convert: {}, browse: {}}
    stop_signal: SIGUSR1 # HAProxy then lets its connections finish.
    mem_limit: 256m
    memswap_limit: 256m

  tier1:
    <<: *tier1
    image: ${MESH_IMAGES:-webstack}-tier1:${MESH_TAG}
    build: {<<: *build, target: tier1}
    scale: ${MESH_TIER1_REPLICAS:-1}
    environment: *worker-settings

  tier3:
    <<: *tier3
    image: ${MESH_IMAGES:-webstack}-tier3:${MESH_TAG}
    build: {<<: *build, target: tier3}
    scale: ${MESH_TIER3_REPLICAS:-1}
    environment: *tier3-settings

  proxy:
    <<: *hardened
    image: ${MESH_IMAGES:-webstack}-proxy:${MESH_TAG}
    pull_policy: never
    build: {<<: *build, target: proxy}
    networks: [browse, egress]
    mem_limit: 256m
    memswap_limit: 256m
    healthcheck: {<<: *check, test: [CMD, curl, -fsS, "http://127.0.0.1:8789/healthz"]}
    environment:
      WEBSTACK_ALLOW_ADDRESSES: ${WEBSTACK_ALLOW_ADDRESSES:-}
      WEBSTACK_BLACKOUT_SITES: ${WEBSTACK_BLACKOUT_SITES:-}
      WEBSTACK_DNS_SERVERS: ${WEBSTACK_DNS_SERVERS:-}
      WEBSTACK_LOG_LEVEL: ${WEBSTACK_LOG_LEVEL:-}

  searxng:
    <<: *hardened
    image: searxng/searxng:2026.11.21-c6ee3e9fd
    user: "977:977"
    networks: [outside]
    logging: {driver: none} # It logs the query when an engine fails.
    volumes: ["${MESH_HOME:-./secrets}/mounted/searxng:/etc/searxng:ro"]
    tmpfs: ["/tmp:size=64m,mode=1777", "/var/cache/searxng:size=64m,mode=1777"]
    mem_limit: 768m
    memswap_limit: 768m
    pids_limit: 256
    healthcheck: {<<: *check, test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/healthz"]}
    environment:
      SEARXNG_SECRET: ${MESH_SEARXNG_SECRET:?run make up}

  valkey:
    <<: *inside
    image: valkey/valkey:9.1.3-alpine
    user: "999:999"
    networks: [core]
    tmpfs: ["/data:size=1m,mode=1777"]
    mem_limit: 2g
    memswap_limit: 2g
    healthcheck: {<<: *check, test: [CMD-SHELL, "valkey-cli ping | grep -q PONG"]}
    environment:
      REDISCLI_AUTH: ${MESH_VALKEY_PASSWORD:?run make up}
      CANARY_PASSWORD: ${MESH_CANARY_VALKEY_PASSWORD:?run make up}
    # On standard input, because every user of the host can read a command line.
    # The slow log would keep arguments. The canary's account reaches the limiter's keys and no others.
    command:
      - sh
      - -c
      - |
        exec valkey-server - <<END
        save ""
        maxmemory 1536mb
        slowlog-log-slower-than -1
        requirepass $$REDISCLI_AUTH
        user canary on >$$CANARY_PASSWORD ~webstack:limit:* ~webstack:probe +@all -@dangerous -scan -randomkey
        END

  # Crawl jobs that several routers share. It is sent only ids and sealed rows.
  postgres:
    <<: *inside
    profiles: [jobs]
    image: postgres:17.6-alpine
    user: "70:70"
    networks: [core]
    volumes: ["jobs:/var/lib/postgresql/data"]
    tmpfs: ["/tmp:size=64m,mode=1777", "/var/run/postgresql:size=1m,mode=1777"]
    mem_limit: 1g
    memswap_limit: 1g
    healthcheck: {<<: *check, test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, webstack]}
    environment:
      POSTGRES_USER: webstack
      POSTGRES_PASSWORD: ${MESH_POSTGRES_PASSWORD:-}

  tier4:
    <<: *tier4
    profiles: [tier4]
    image: ${MESH_IMAGES:-webstack}-tier4:${MESH_TAG}
    build: {<<: *build, target: tier4}
    environment: {<<: *tier4-settings, WEBSTACK_TAB_GROUP: stable}

  camofox:
    <<: *inside
    profiles: [tier4]
    image: ${MESH_CAMOFOX_REGISTRY:-ghcr.io}/jo-inc/camofox-browser:1.18.1
    depends_on: [proxy]
    networks: [browse]
    logging: {driver: none} # It logs every URL.
    # Cookies stay in memory. A tmpfs over all of /root would hide the browser.
    tmpfs: ["/tmp:size=512m,mode=1777", "/root/.camofox:size=128m", "/root/.camoufox:size=16m"]
    shm_size: 256m
    mem_limit: 3g
    memswap_limit: 3g
    pids_limit: 1024
    healthcheck:
      <<: *check
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9377/health').then(r => process.exit(r.ok ? 0 : 1))"]
    environment:
      CAMOFOX_PORT: 9377
      CAMOFOX_ACCESS_KEY: ${MESH_CAMOFOX_KEY}
      CAMOFOX_CRASH_REPORT_ENABLED: "false"
      CAMOFOX_DISABLE_DEFAULT_ADDONS: "true"
      # Behind a proxy it would download a GeoIP database to the read-only root. It starts without one.
      PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD: "1"
      BROWSER_IDLE_TIMEOUT_MS: 3600000 # Each launch is slow, and asks an outside service for our address.
      MAX_OLD_SPACE_SIZE: 512 # Node's heap in MB. A page's whole DOM passes through it, and 128 is the default.
      PROXY_HOST: proxy
      PROXY_PORT: 8789

  # It has its own network namespace: Tailscale passes the tailnet to every loopback port of the one it is in.
  tailscale:
    <<: *hardened
    profiles: [tailscale]
    image: tailscale/tailscale:v1.102.3
    networks: {core: {aliases: [tailscale.core]}, outside: {}}
    volumes: ["tailscale:/var/lib/tailscale", "${MESH_HOME:-./secrets}/mounted/mesh/tailscale:/config:ro"]
    mem_limit: 256m
    memswap_limit: 256m
    healthcheck: {<<: *check, test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9002/healthz"]}
    environment:
      TS_AUTHKEY: ${MESH_TAILSCALE_KEY:-}
      TS_AUTH_ONCE: "true"
      TS_HOSTNAME: ${MESH_TAILSCALE_NAME:-webstack}
      TS_STATE_DIR: /var/lib/tailscale
      TS_USERSPACE: "true"
      TS_SERVE_CONFIG: /config/${MESH_TAILSCALE_SERVE:-serve.json}
      TS_NO_LOGS_NO_SUPPORT: "true"
      TS_ENABLE_HEALTH_CHECK: "true"
      TS_LOCAL_ADDR_PORT: 127.0.0.1:9002
      # It asks for no password, so it runs only when needed, and only on the routers' network.
      TS_OUTBOUND_HTTP_PROXY_LISTEN: ${WEBSTACK_TIER4_PROXY_URL:+tailscale.core:1055}

  # The canary: another release's router and workers, with their own data, secrets and tab group.
  canary:
    <<: *router
    profiles: [canary]
    image: ${MESH_IMAGES:-webstack}-router:${MESH_CANARY_TAG:-none}
    depends_on:
      relay: {condition: service_started}
      valkey: {condition: service_started}
      canary-tier1: {condition: service_healthy}
      canary-tier3: {condition: service_healthy}
      canary-tier4: {condition: service_healthy, required: false}
    ports: ["127.0.0.1:${MESH_CANARY_PORT:-8788}:8787"]
    volumes: ["canary-data:/data"]
    environment:
      <<: *router-settings
      WEBSTACK_TOKEN: ${MESH_CANARY_TOKEN:?run make up}
      WEBSTACK_SECRET: ${MESH_CANARY_SECRET:?run make up}
      WEBSTACK_WORKER_TOKEN: ${MESH_CANARY_WORKER_TOKEN:?run make up}
      WEBSTACK_TIER1_URL: http://relay:8891
      WEBSTACK_TIER3_URL: http://relay:8893
      WEBSTACK_TIER4_URL: ${MESH_HAS_TIER4:+http://relay:8894}
      WEBSTACK_TIER4_PROXY_URL: ""
      WEBSTACK_STORE_URL: ""
      WEBSTACK_JOBS_URL: ""
      WEBSTACK_LIMITER_URL: ${MESH_CANARY_LIMITER_URL:-valkey://canary:${MESH_CANARY_VALKEY_PASSWORD}@valkey:6379/0}

  canary-tier1:
    <<: *tier1
    profiles: [canary]
    image: ${MESH_IMAGES:-webstack}-tier1:${MESH_CANARY_TAG:-none}
    environment: {<<: *worker-settings, WEBSTACK_WORKER_TOKEN: "${MESH_CANARY_WORKER_TOKEN}"}

  canary-tier3:
    <<: *tier3
    profiles: [canary]
    image: ${MESH_IMAGES:-webstack}-tier3:${MESH_CANARY_TAG:-none}
    environment: {<<: *tier3-settings, WEBSTACK_WORKER_TOKEN: "${MESH_CANARY_WORKER_TOKEN}"}

  canary-tier4:
    <<: *tier4
    profiles: [canary-tier4]
    image: ${MESH_IMAGES:-webstack}-tier4:${MESH_CANARY_TAG:-none}
    environment:
      <<: *tier4-settings
      WEBSTACK_WORKER_TOKEN: ${MESH_CANARY_WORKER_TOKEN}
      WEBSTACK_TAB_GROUP: canary

# `internal` alone would leave the host an address on the bridge, and its services within reach.
x-closed: &closed
  internal: true
  driver_opts: {com.docker.network.bridge.inhibit_ipv4: "true"}

networks:
  core: *closed # Routers, Valkey and the relay's listeners.
  convert: *closed # Tier 1.
  browse: *closed # Browsers, their workers and the proxy.
  outside: {} # The way out for routers, SearXNG and Tailscale.
  egress: {} # The proxy's own way out, so that not even an allowed range leads it to a router.

volumes:
  data:
  jobs:
  canary-data:
  tailscale:
