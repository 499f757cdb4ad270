title="Flux's Helm and image controllers, from source (about 2 minutes on 2 cores, after Flux's others)"

# go.mod keeps to the versions of go/flux, so that the two builds share Go's cache.
pins() { cat "$toolchain"/go/flux-extras/go.{mod,sum}; }

recipe() {
  local program
  go_programs "$1" flux-extras
  for program in "$1"/bin/*; do link_go_module "$1" "github.com/fluxcd/${program##*/}"; done
}
