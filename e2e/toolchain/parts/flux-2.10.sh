title="Flux 2.10's source and kustomize controllers, from source (about 10 minutes on 2 cores the first time)"

pins() { cat "$toolchain"/go/flux-2.10/go.{mod,sum} && basename "$(part_dir flux)"; }

recipe() {
  local program folder
  install_part flux
  go_programs "$1" flux-2.10
  for program in "$1"/bin/*; do link_go_module "$1" "github.com/fluxcd/${program##*/}"; done
  # The module of its notification-controller could not be had, so that one stays at 2.9.
  for folder in bin modules; do ln -s "$(part_dir flux)/$folder/notification-controller" "$1/$folder/"; done
}
