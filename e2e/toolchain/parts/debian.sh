title="a Debian 13 root, as the image has"

recipe() {
  local apt
  # Apt works in a folder of its own, so that nothing is installed on the machine.
  mkdir -p "$1/apt/lists/partial"
  cd "$1/apt"
  apt=(apt-get -o Dir::State::lists="$1/apt/lists" -o Dir::Cache="$1/apt" -o APT::Sandbox::User=root)
  # A third party's repository may fail to update. If Debian's did, the download says so.
  "${apt[@]}" update >/dev/null 2>&1 || true
  quietly "${apt[@]}" download debootstrap debian-archive-keyring
  for package in *.deb; do dpkg-deb --extract "$package" tools; done

  DEBOOTSTRAP_DIR=$1/apt/tools/usr/share/debootstrap quietly unshare --mount tools/usr/sbin/debootstrap \
    --keyring="$1/apt/tools/usr/share/keyrings/debian-archive-keyring.gpg" \
    --variant=minbase --include=libicu76,libssl3t64 trixie "$1/root"
  cd "$1"
  rm -rf apt root/var/cache/apt root/var/lib/apt/lists
}
