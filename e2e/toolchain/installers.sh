# What the recipes in parts/ are made of.

# Runs a command, shows that it is alive twice a minute, and prints its output only if it fails.
quietly() (
  log=$(mktemp)
  ticks=0
  (while sleep 1; do
    kill -0 $$ 2>/dev/null || exit
    ((++ticks % 30)) || say "  still working ($ticks s)"
  done) >/dev/null 9>&- &
  trap "rm -f '$log'; kill $! 2>/dev/null || true" EXIT
  "$@" >"$log" 2>&1 && exit
  tail -n 30 "$log" >&2
  fail "this failed: $*"
)

# conda_install <prefix> <package or option>...
conda_install() {
  need micromamba 'Install it (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html).'
  quietly micromamba create --yes --override-channels --channel conda-forge --prefix "$@"
}

# conda_programs <dir> <program>...
# Only the named programs go on PATH, so that the prefix shadows nothing else of the user's.
conda_programs() {
  local dir=$1 program
  for program in "${@:2}"; do
    [[ -x $dir/conda/bin/$program ]] || fail "the packages hold no $program"
    ln -s "../conda/bin/$program" "$dir/bin/$program"
  done
}

# Enters go/<name>, with a Go that is new enough for its go.mod.
enter_go_module() {
  cd "$toolchain/go/$1"
  export GOWORK=off
  if ! GOTOOLCHAIN=local go list -m >/dev/null 2>&1; then
    install_part go
    PATH=$(part_dir go)/bin:$PATH
    unset GOROOT
    # conda-forge can lag a patch release behind go.mod; Go then fetches that release itself.
    export GOTOOLCHAIN=auto CGO_ENABLED=0
  fi
}

# Prints the folder of a module that the current go.mod pins.
go_module_dir() {
  quietly go mod download "$1" && go list -m -f '{{.Dir}}' "$1"
}

# go_programs <dir> <name>: builds each tool of go/<name>/go.mod.
go_programs() {
  local tool tools
  enter_go_module "$2"
  tools=$(awk '/^tool \($/ { block = 1; next } /^\)/ { block = 0 } block { print $1 } /^tool [^(]/ { print $2 }' go.mod)
  for tool in $tools; do
    say "  building ${tool##*/}"
    quietly go build -ldflags='-s -w' -o "$1/bin/" "$tool"
  done
}

# link_go_module <dir> <module>: makes the module's CRDs and manifests readable in place.
link_go_module() {
  local source
  source=$(go_module_dir "$2")
  mkdir -p "$1/modules"
  ln -s "$source" "$1/modules/${2##*/}"
}
