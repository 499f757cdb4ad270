# The toolchain's cache. Each file in parts/ describes one part with two functions:
#   pins           prints whatever else, beside that file, decides the part's content
#   recipe <dir>   installs the part; what it puts in <dir>/bin goes on PATH
# This is bash because it has to run before there is a Node that can run the project.

toolchain=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/flux-radius

say() { echo "toolchain: $*" >&2; }

fail() {
  say "$*"
  exit 1
}

need() {
  command -v "$1" >/dev/null || fail "$1 is not on PATH. $2"
}

need git 'Install it with your package manager.'

case ${E2E_FLUX:-2.9} in
  2.9) flux_part=flux ;;
  2.10) flux_part=flux-2.10 ;;
  *) fail "E2E_FLUX must be 2.9 or 2.10, not '$E2E_FLUX'" ;;
esac

parts_of() {
  case $1 in
    base) echo node bicep types openssl ;;
    stack) echo "$(parts_of base)" servers etcd terraform manifests crane radius "$flux_part" ;;
    e2e) echo "$(parts_of stack)" old-node old-flux lua sops crds flux-extras ;;
    bench) echo "$(parts_of stack)" peer ;;
    debian) echo "$(parts_of base)" debian ;;
    images) echo "$(parts_of debian)" buildah containerd images ;;
    argocd) echo "$(parts_of images)" argocd argocd-image ;;
    *) fail "unknown level '$1': use base, stack, e2e, bench, debian, images or argocd" ;;
  esac
}

part_dir() (
  pins() { :; }
  source "$toolchain/parts/$1.sh"
  key=$({ cat "$toolchain/parts/$1.sh" && pins; } | git hash-object --stdin)
  echo "$cache/$1-${key:0:12}"
)

# Holds the lock until the calling subshell ends. The kernel frees it if that is killed.
lock() {
  mkdir -p "$cache"
  exec 9>"$cache/$1.lock"
  if ! flock_descriptor_9 --nonblock; then
    say "waiting for another install of $1"
    flock_descriptor_9
  fi
}

flock_descriptor_9() {
  if command -v flock >/dev/null; then
    flock "$@" 9
  else
    perl -MFcntl=:flock -e 'open(F, ">&=9") && flock(F, LOCK_EX | (@ARGV ? LOCK_NB : 0)) or exit 1' -- "$@"
  fi
}

is_installed() {
  local link
  [[ -f $1/.complete ]] || return 1
  # These point into Go's module cache, which `go clean -modcache` empties.
  for link in "$1"/modules/*; do
    [[ ! -L $link || -e $link ]] || return 1
  done
}

install_part() (
  dir=$(part_dir "$1")
  is_installed "$dir" && exit
  lock "$1"
  is_installed "$dir" && exit

  source "$toolchain/installers.sh"
  source "$toolchain/parts/$1.sh"
  SECONDS=0
  say "installing $title"
  # A conda prefix cannot be moved, so the part is built in place and marked when it is whole.
  rm -rf "$dir"
  mkdir -p "$dir/bin"
  recipe "$dir" >&2
  touch "$dir/.complete"
  say "installed $1 in $SECONDS s"
)

install_level() {
  local part parts
  parts=$(parts_of "$1")
  for part in $parts; do install_part "$part"; done
}
