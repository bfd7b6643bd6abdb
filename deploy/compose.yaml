# An agent whose only neighbour is the gateway:
#   PROJECT=~/code/app docker compose -f deploy/compose.yaml run --rm agent
x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true

services:
  gateway:
    <<: *confined
    build: {context: .., dockerfile: deploy/Dockerfile, target: gateway}
    networks: [inside, outside]
    environment:
      CLAWGATE_POLICY: /etc/clawgate/policy.yaml
      # With no key the agent's own would be passed on, so each has a stand-in.
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-none}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-none}
      GEMINI_API_KEY: ${GEMINI_API_KEY:-none}
    volumes:
      - state:/state
      - handover:/handover
      - ./policy.yaml:/etc/clawgate/policy.yaml:ro
      # So that the paths in a hook's question can be resolved.
      - ${PROJECT:?name the project's folder}:/project:ro
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/healthz"]
      interval: 2s
      retries: 30

  agent:
    <<: *confined
    build: {context: .., dockerfile: deploy/Dockerfile, target: agent}
    networks: [inside]
    # Older engines forward an internal network's name look-ups. This leaves them nowhere to go.
    dns: [127.0.0.1]
    volumes:
      - handover:/handover:ro
      - ${PROJECT:?name the project's folder}:/project
    depends_on:
      gateway: {condition: service_healthy}

networks:
  inside:
    internal: true
    # The host gets no address here, so its own services are out of reach too.
    driver_opts: {com.docker.network.bridge.inhibit_ipv4: "true"}
  outside: {}

volumes:
  state: {}
  handover: {}
