# Traefik, in front of the gateways of compose.cluster.yaml.
http:
  routers:
    mcp:
      rule: Path(`/mcp`)
      service: sessions
      middlewares: [retry]
    rest:
      rule: PathPrefix(`/`)
      priority: 1
      service: gateways
      middlewares: [retry]

  middlewares:
    # Only a request that no gateway has seen is sent to the other.
    retry:
      retry: {attempts: 3}

  services:
    gateways:
      loadBalancer: &gateways
        servers:
          - url: http://gateway:7411
          - url: http://gateway2:7411
        serversTransport: gateways
        healthCheck:
          # A stopping gateway fails this for two seconds before it closes its port.
          path: /readyz?gateway
          interval: 500ms
          timeout: 2s
    sessions:
      loadBalancer:
        <<: *gateways
        # A client stays with one gateway, which can then tell it that its tools have changed.
        strategy: hrw

  serversTransports:
    gateways:
      forwardingTimeouts:
        dialTimeout: 1s
        idleConnTimeout: 3s  # The gateway closes an idle connection after 5.
