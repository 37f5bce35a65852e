# Tier 4 alone, for a second machine: `make up-tier4`. A router calls it over the tailnet (docs/mesh.md).
name: webstack-tier4

services:
  tier4:
    extends: {file: ../compose.yaml, service: tier4}

  camofox:
    extends: {file: ../compose.yaml, service: camofox}

  proxy:
    extends: {file: ../compose.yaml, service: proxy}

  relay:
    extends: {file: ../compose.yaml, service: relay}
    depends_on: !override {tier4: {condition: service_healthy}}
    networks: !override {core: {aliases: [relay.core]}, browse: {}}

  tailscale:
    extends: {file: ../compose.yaml, service: tailscale}
    volumes: ["${MESH_HOME:-../secrets}/mounted/tier4_camofox/tailscale:/config:ro"]
    environment:
      TS_HOSTNAME: ${MESH_TAILSCALE_NAME:-webstack-tier4}

x-closed: &closed
  internal: true
  driver_opts: {com.docker.network.bridge.inhibit_ipv4: "true"}

networks:
  core: *closed
  browse: *closed
  outside: {}
  egress: {}

volumes:
  tailscale:
