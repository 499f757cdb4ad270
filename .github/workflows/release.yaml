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
      # Cosign signs with the workflow's identity, and needs no key.
      id-token: write
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          # That of the image, which a test checks.
          node-version: 24.16.0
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
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
        with:
          # Flux before 2.8 cannot verify what Cosign 3 signs.
          cosign-release: v2.6.1
      - name: Push and sign the image
        run: |
          docker buildx build --push --platform linux/amd64,linux/arm64 --sbom=true --provenance=true \
            --label "org.opencontainers.image.source=$HOME_URL" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --metadata-file "$RUNNER_TEMP/image.json" \
            --tag "$PACKAGES/flux-radius-controller:$VERSION" .
          digest=$(jq --exit-status --raw-output '."containerimage.digest"' "$RUNNER_TEMP/image.json")
          cosign sign --yes "$PACKAGES/flux-radius-controller@$digest"
      - name: Push and sign the chart
        shell: bash
        run: |
          helm push "$RUNNER_TEMP/release/flux-radius-chart-$VERSION.tgz" "oci://$PACKAGES/charts" 2>&1 |
            tee "$RUNNER_TEMP/chart.log"
          digest=$(grep --only-matching --max-count=1 'sha256:[0-9a-f]\{64\}' "$RUNNER_TEMP/chart.log")
          cosign sign --yes "$PACKAGES/charts/flux-radius@$digest"
      - name: Sign the checksums
        working-directory: ${{ runner.temp }}/release
        run:
          cosign sign-blob --yes --output-certificate checksums.txt.pem --output-signature checksums.txt.sig
          checksums.txt
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes)
          if [[ $VERSION == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" "$RUNNER_TEMP"/release/*
