# The two images of compose.yaml. Build from the repository's root:
#   docker build -f deploy/Dockerfile --target gateway .
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends make
WORKDIR /source
COPY . .
RUN make build && strip build/clawgate

FROM debian:12-slim AS base
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 clawgate \
    && install -d -o clawgate /state /handover /project
COPY --from=build /source/build/clawgate /usr/local/bin/
WORKDIR /project

FROM base AS gateway
# For `store: postgresql://`, and its backups.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*
COPY deploy/start-gateway.sh /usr/local/bin/
ENV CLAWGATE_STATE=/state
USER clawgate
ENTRYPOINT ["start-gateway.sh", "/handover"]

# Add your agent and its toolchain here.
FROM base AS agent
RUN apt-get update && apt-get install -y --no-install-recommends git nodejs npm python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY deploy/start-agent.sh /usr/local/bin/
USER clawgate
ENTRYPOINT ["start-agent.sh", "/handover", "gateway"]
CMD ["bash"]
