title="Radius's Bicep types"

pins() { grep '^github.com/radius-project/radius ' "$toolchain/go/radius/go.sum"; }

recipe() {
  local radius
  install_part bicep
  enter_go_module radius
  radius=$(go_module_dir github.com/radius-project/radius)
  quietly "$(part_dir bicep)/bin/bicep" publish-extension \
    "$radius/hack/bicep-types-radius/generated/index.json" --target "$1/radius.tgz"
}
