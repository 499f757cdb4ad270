title='Radius, from source (about 6 minutes on 2 cores the first time)'

pins() { cat "$toolchain"/go/radius/go.{mod,sum}; }

recipe() {
  go_programs "$1" radius
  link_go_module "$1" github.com/radius-project/radius
}
