# conda-forge has no containerd, so these are the versions of the machine's own distribution.
title='containerd, runc and the network plugins of a real node'

recipe() {
  local apt package
  # Apt works in a folder of its own, so that nothing is installed on the machine.
  mkdir -p "$1/apt/lists/partial" "$1/programs"
  cd "$1/apt"
  apt=(apt-get -o Dir::State::lists="$1/apt/lists" -o Dir::Cache="$1/apt" -o APT::Sandbox::User=root)
  # A third party's repository may fail to update. If Debian's did, the download says so.
  "${apt[@]}" update >/dev/null 2>&1 || true
  quietly "${apt[@]}" download containerd runc containernetworking-plugins catatonit busybox-static netavark
  for package in *.deb; do dpkg-deb --extract "$package" root; done

  cp -L root/usr/bin/{containerd,containerd-shim-runc-v2,ctr,catatonit} root/usr/sbin/runc \
    root/usr/lib/cni/{bridge,host-local,loopback} "$(find root -type f -path '*/bin/busybox')" "$1/programs/"
  # Buildah looks for this even where it makes no network.
  cp -L root/usr/lib/podman/netavark "$1/"
  cd "$1"
  rm -rf apt
}
