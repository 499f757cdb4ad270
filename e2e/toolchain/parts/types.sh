title="Radius's Bicep types"

pins() { grep '^github.com/radius-project/radius ' "$toolchain/go/radius/go.sum"; }

recipe() {
  local radius
  enter_go_module radius
  radius=$(go_module_dir github.com/radius-project/radius)
  cd "$radius/hack/bicep-types-radius/generated"
  { echo index.json && find . -name types.json | cut -c3- | sort; } | tar -czf "$1/radius.tgz" -T -
}
