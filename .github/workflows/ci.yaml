name: CI

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
          # The upgrade test builds the first release from the history.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      # The toolchain builds Radius and Flux from source, and links into Go's module cache.
      - uses: actions/cache@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: |
            ~/.cache/flux-radius
            ~/go/pkg/mod
          key: toolchain-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('e2e/toolchain/**') }}
          restore-keys: toolchain-${{ runner.os }}-${{ runner.arch }}-
      - run: bash .ci/run

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - run: docker build --tag flux-radius-controller:ci .
      - name: Compile the starter repository as the pod would, with no network
        run: |
          docker run --rm --read-only --network none --cap-drop ALL --tmpfs /tmp:exec \
            --entrypoint sh flux-radius-controller:ci -ec '
              flux-radius-controller --version
              flux-radius init /tmp/starter
              flux-radius build /tmp/starter/dev
            '
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          # That of the image, which a test checks.
          node-version: 24.16.0
      # The toolchain can install only an older Bicep.
      - name: Run the compiler's tests with the image's Bicep
        env:
          NODE_OPTIONS: --experimental-vm-modules
          FLUX_RADIUS_TYPES: ${{ runner.temp }}/radius.tgz
        run: |
          container=$(docker create flux-radius-controller:ci)
          mkdir "$RUNNER_TEMP/bin"
          docker cp "$container:/usr/local/bin/bicep" "$RUNNER_TEMP/bin/bicep"
          docker cp "$container:/usr/local/share/flux-radius/radius.tgz" "$FLUX_RADIUS_TYPES"
          npm ci --ignore-scripts --no-audit --no-fund
          PATH="$RUNNER_TEMP/bin:$PATH" npx jest pkg/bicep pkg/render/recorded-cases --selectProjects unit
