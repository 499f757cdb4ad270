# syntax=docker/dockerfile:1
# With these three, a build takes its base and its downloads from images of yours. See docs/install.md.
ARG NODE_IMAGE=node:24.16.0-trixie-slim
ARG BICEP_IMAGE=bicep
ARG RADIUS_TYPES_IMAGE=radius-types

# The recordings in pkg/bicep/testing/recorded are of this version: after a change, run make record-bicep.
FROM scratch AS bicep-amd64
ADD --chmod=755 --checksum=sha256:64c345a58e0c3e48b1bc98a4e62d6b3adb1d238281297de3400aeafb2697aa5a \
    https://github.com/Azure/bicep/releases/download/v0.47.16/bicep-linux-x64 /bicep

FROM scratch AS bicep-arm64
ADD --chmod=755 --checksum=sha256:4406214cc274cfac7c821552aec2178b80aec637d91ed8b244282964c1cf24e3 \
    https://github.com/Azure/bicep/releases/download/v0.47.16/bicep-linux-arm64 /bicep

FROM scratch AS radius-types
# The commit of Radius v0.60.0.
ADD https://github.com/radius-project/radius.git#694528df87202b3f092ad0a9e81adaebd4e49a8b:hack/bicep-types-radius/generated /types

FROM ${BICEP_IMAGE}-${BUILDARCH} AS bicep-build
FROM ${BICEP_IMAGE}-${TARGETARCH} AS bicep-target
FROM ${RADIUS_TYPES_IMAGE} AS types-source

# The types and the bundles are the same for every platform, and .NET does not run under emulation.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS types
COPY --from=bicep-build /bicep /usr/local/bin/bicep
COPY --from=types-source /types /types
RUN DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 bicep publish-extension /types/index.json --target /radius.tgz

FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS bundles
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/bundle.ts

# Not distroless: the controller starts Bicep through /bin/sh, and confines it with Debian 13's setpriv.
FROM ${NODE_IMAGE}
# .NET needs ICU, and OpenSSL for modules in a registry.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libicu76 libssl3t64 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=bicep-target /bicep /usr/local/bin/bicep
COPY --from=types /radius.tgz /usr/local/share/flux-radius/radius.tgz
COPY --from=bundles /src/LICENSE /src/dist/THIRD-PARTY-LICENSES.txt /usr/local/share/flux-radius/
COPY --from=bundles /src/dist/flux-radius.js /usr/local/bin/flux-radius
COPY --from=bundles /src/dist/flux-radius-controller.js /usr/local/bin/flux-radius-controller
# Argo CD looks here when the image runs as a sidecar of its repo server.
COPY --from=bundles /src/deploy/argocd/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
# /tmp is the only writable folder, and Bicep unpacks its native libraries under HOME.
# Under load, Node would grow its space for new objects to 128 MiB.
ENV FLUX_RADIUS_TYPES=/usr/local/share/flux-radius/radius.tgz \
    HOME=/tmp \
    NODE_OPTIONS=--max-semi-space-size=4 \
    DOTNET_EnableDiagnostics=0
USER 65534:65534
ENTRYPOINT ["flux-radius-controller"]
