name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version-file: package.json
      - name: Name the release after this repository
        run: |
          version=$(node --print "require('./package.json').version")
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::the tag is $GITHUB_REF_NAME, but package.json has version $version"
            exit 1
          fi
          {
            echo "VERSION=$version"
            echo "PACKAGES=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "HOME_URL=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          } >>"$GITHUB_ENV"
      - name: Write the plugin, its manifest, install.yaml, the chart and the npm package
        run: |
          npm ci --no-audit --no-fund
          mkdir "$RUNNER_TEMP/release"
          npm pack --pack-destination "$RUNNER_TEMP/release"
          node scripts/release.ts "$HOME_URL" "$PACKAGES/flux-radius-controller" "$RUNNER_TEMP/release"

      - uses: docker/setup-qemu-action@06116385d9baf250c9f4dcb4858b16962ea869c3 # v4.1.0
      - uses: docker/setup-buildx-action@d7f5e7f509e45cec5c76c4d5afdd7de93d0b3df5 # v4.1.0
      - uses: docker/login-action@650006c6eb7dba73a995cc03b0b2d7f5ca915bee # v4.2.0
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Push the image
        run: |
          docker buildx build --push --platform linux/amd64,linux/arm64 --sbom=true --provenance=true \
            --label "org.opencontainers.image.source=$HOME_URL" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --tag "$PACKAGES/flux-radius-controller:$VERSION" .
      - name: Push the chart
        run: helm push "$RUNNER_TEMP/release/flux-radius-chart-$VERSION.tgz" "oci://$PACKAGES/charts"
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes)
          if [[ $VERSION == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" "$RUNNER_TEMP"/release/*
