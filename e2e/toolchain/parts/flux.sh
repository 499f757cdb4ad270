title="Flux's controllers, from source (about 8 minutes on 2 cores the first time)"

pins() { cat "$toolchain"/go/flux/go.{mod,sum}; }

recipe() {
  local program
  go_programs "$1" flux
  for program in "$1"/bin/*; do link_go_module "$1" "github.com/fluxcd/${program##*/}"; done
}
