# The slim binary for a fleet, without the embedded Temporal server.
# The default target runs the API or a worker; the target "browser" adds Chromium.

FROM --platform=$BUILDPLATFORM golang:1.26-trixie AS build
ARG TARGETOS TARGETARCH VERSION=dev
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOTOOLCHAIN=auto GOOS=$TARGETOS GOARCH=$TARGETARCH go build -tags slim -trimpath -o /tidings \
    -ldflags "-s -w -X github.com/tidings-fetch/tidings/internal/cli.version=$VERSION" .

FROM debian:trixie-slim AS base
# curl is for health checks.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home tidings \
    && install -d -o tidings -g tidings -m 700 /data
ENV TIDINGS_DATA=/data
EXPOSE 8080
ENTRYPOINT ["tidings"]

FROM base AS browser
RUN apt-get update && apt-get install -y --no-install-recommends chromium \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /tidings /usr/local/bin/
USER 10001

FROM base AS tidings
COPY --from=build /tidings /usr/local/bin/
USER 10001
