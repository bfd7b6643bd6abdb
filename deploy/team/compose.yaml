# Two replicas on one PostgreSQL, behind nginx:
#   export DATABASE_PASSWORD=$(openssl rand -hex 16) CLAWGATE_KEY_SECRET=$(openssl rand -hex 32)
#   docker compose -f deploy/team/compose.yaml up -d
#   docker compose -f deploy/team/compose.yaml exec one clawgate agent add NAME
# Keep both values: the stored keys are of no use without the second.
x-replica: &replica
  build: {context: ../.., dockerfile: deploy/Dockerfile, target: gateway}
  entrypoint: [clawgate, serve, --listen, "0.0.0.0:8080", --admin-listen, "0.0.0.0:8081"]
  environment:
    CLAWGATE_POLICY: /etc/clawgate/policy.yaml
    CLAWGATE_LOG_FORMAT: json
    CLAWGATE_KEY_SECRET: ${CLAWGATE_KEY_SECRET:?set it, and keep it}
    DATABASE_URL: postgresql://clawgate:${DATABASE_PASSWORD:?set it, and keep it}@database/clawgate
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  healthcheck:
    test: [CMD, curl, -fsS, "http://127.0.0.1:8080/readyz"]
    interval: 2s
    retries: 30
  depends_on:
    database: {condition: service_healthy}

services:
  # Each replica has a state folder of its own, for its own chain of the log.
  one:
    <<: *replica
    volumes: [one:/state, ./policy.yaml:/etc/clawgate/policy.yaml:ro]
  two:
    <<: *replica
    volumes: [two:/state, ./policy.yaml:/etc/clawgate/policy.yaml:ro]

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: clawgate
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, clawgate]
      interval: 2s
      retries: 30

  balancer:
    image: nginx:stable
    volumes: [./nginx.conf:/etc/nginx/conf.d/default.conf:ro]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    restart: unless-stopped
    depends_on:
      one: {condition: service_healthy}
      two: {condition: service_healthy}

volumes:
  one: {}
  two: {}
  database: {}
