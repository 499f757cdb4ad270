title="an image of Argo CD, for a real node"

pins() {
  cat "$toolchain/images/argocd.Dockerfile"
  basename "$(part_dir argocd)"
  basename "$(part_dir images)"
}

recipe() {
  local argocd
  argocd=$(part_dir argocd)
  mkdir "$1/context"
  cp "$argocd/bin/argocd" "$argocd"/modules/argo-cd/{entrypoint.sh,hack/gpg-wrapper.sh,hack/git-verify-wrapper.sh} "$1/context/"
  quietly "$(part_dir images)/bin/buildah" build --layers --network=host --pull=never \
    --file "$toolchain/images/argocd.Dockerfile" \
    --tag "docker-archive:$1/argocd.tar:example.test/argocd:local" "$1/context"
  rm -rf "$1/context"
}
