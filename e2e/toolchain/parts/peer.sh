title="Radius's own controller, from source (under a minute, after Radius)"

# go.mod keeps to the versions of go/radius, so that the two builds share Go's cache.
pins() { cat "$toolchain"/go/peer/go.{mod,sum}; }

recipe() {
  go_programs "$1" peer
  mv "$1/bin/controller" "$1/bin/radius-controller"
}
