title="Flux 2.6's notification-controller, to test the patch for its CRDs"

pins() { cat "$toolchain"/go/flux-2.6/go.{mod,sum}; }

recipe() {
  enter_go_module flux-2.6
  link_go_module "$1" github.com/fluxcd/notification-controller
}
