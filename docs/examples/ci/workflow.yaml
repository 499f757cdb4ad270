# A GitHub Actions workflow for the parameter repository of the reference layout. Copy it to .github/workflows/.
# It needs the variable FLUX_RADIUS_URL, with the Git URL of flux-radius, and the secret KUBECONFIG, with a
# kubeconfig for the account of role.yaml. The runner has to reach the cluster and the templates' registry.
name: Review

on: pull_request

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    env:
      RELEASE: prod/release.yaml
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      # GitHub's Ubuntu runners have Bicep.
      - name: Install
        working-directory: ${{ runner.temp }}
        env:
          URL: ${{ vars.FLUX_RADIUS_URL }}
        run: npm install --global "./$(npm pack --silent "git+$URL")"
      - name: Build
        run: flux-radius build --release "$RELEASE" --strict -o github
      # GitHub gives no secret to a pull request from a fork.
      - name: Diff
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG }}
        run: |
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          printenv KUBECONFIG_TEXT >"$KUBECONFIG"
          status=0
          flux-radius diff --release "$RELEASE" --strict -o markdown >>"$GITHUB_STEP_SUMMARY" || status=$?
          # The status 1 only says that there are changes.
          [ "$status" -lt 2 ]
