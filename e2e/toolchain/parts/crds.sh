title="the CRDs of Argo CD, Contour and the Gateway API"

pins() { cat "$toolchain"/go/crds/go.{mod,sum}; }

recipe() {
  enter_go_module crds
  link_go_module "$1" github.com/projectcontour/contour
  link_go_module "$1" github.com/argoproj/argo-cd/v3
  mv "$1/modules/v3" "$1/modules/argo-cd"
}
