title='Argo CD, from source (about 8 minutes on 2 cores the first time)'

pins() { cat "$toolchain"/go/argocd/go.{mod,sum}; }

recipe() {
  local module=github.com/argoproj/argo-cd/v3 version
  enter_go_module argocd
  version=$(go list -m -f '{{.Version}}' "$module")
  # The program is static, because the sidecar runs it in our image. Leaving it unoptimised shortens the build.
  CGO_ENABLED=0 GOGC=600 quietly go build -gcflags='all=-N -l -dwarf=false' -gcflags=std= \
    -ldflags="-s -w -X $module/common.version=${version#v}" -o "$1/bin/argocd" "$module/cmd"
  link_go_module "$1" "$module"
  mv "$1/modules/v3" "$1/modules/argo-cd"
}
