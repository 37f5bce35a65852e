# Laid over compose.yaml for the tests. It swaps in images that need no registry, and closes every way out.
# The hardening, the commands and the other networks stay as users get them.

x-built: &built
  build: {network: host, args: {BASE_IMAGE: "${TEST_BASE_IMAGE}"}}

x-sealed: &sealed
  dns: 127.0.0.1

x-stand-in: &stand-in
  image: ${MESH_IMAGES}-stand-ins:test
  pull_policy: never

services:
  router: {<<: [*built, *sealed], depends_on: [web]}
  canary: *sealed
  relay: *built
  tier1: *built
  tier3: *built
  tier4: *built
  proxy: {<<: [*built, *sealed], depends_on: [web]}
  valkey: *stand-in
  tailscale: *sealed

  searxng:
    <<: [*stand-in, *sealed]
    # SearXNG exits if its user cannot read its settings.
    command: [sh, -c, "cat /etc/searxng/settings.yml > /dev/null && exec searx-run"]
    environment: {SEARX_SETTINGS_PATH: /stand-ins/searx.yml}

  camofox:
    <<: *stand-in
    command: [python3, -m, tests.support.camofox, 0.0.0.0]
    healthcheck: {test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9377/health"]}

  web:
    <<: [*stand-in, *sealed]
    command: [python3, /stand-ins/web.py]
    init: true
    networks:
      outside: &names
        aliases: [static.example, scripted.example, stealth.example, found.example, polite.example]
      egress: *names

networks:
  # Docker publishes no port from these, so the tests call each container's own address.
  outside: {internal: true}
  egress: {internal: true}
