# The store holds stand-ins for all that the Dockerfile downloads, and later the cached layers of its builds.
title='the images that a real node starts from'

pins() {
  local part
  cat "$toolchain/images/web.Dockerfile"
  for part in buildah containerd debian node bicep types; do basename "$(part_dir $part)"; done
}

recipe() {
  local programs version
  programs=$(part_dir containerd)/programs
  write_buildah "$1"
  buildah=$1/bin/buildah
  mkdir "$1/archives" "$1/roots"
  cd "$1/roots"

  mkdir pause && cp "$programs/catatonit" pause/
  commit_root pause --user 65535:65535 --entrypoint '["/catatonit", "-P"]'
  quietly "$buildah" push localhost/pause "docker-archive:$1/archives/pause.tar:localhost/pause:latest"

  mkdir -p busybox/bin && cp "$programs/busybox" busybox/bin/
  for applet in $("$programs/busybox" --list | grep -vx busybox); do ln -s busybox "busybox/bin/$applet"; done
  commit_root busybox --env PATH=/bin
  for version in 1 2 3; do
    quietly "$buildah" build --build-arg BUSYBOX=localhost/busybox --build-arg "ANSWER=web:$version" \
      --file "$toolchain/images/web.Dockerfile" \
      --tag "docker-archive:$1/archives/web-$version.tar:example.test/web:$version" "$toolchain/images"
  done

  node_root
  # conda's Node would look for this file in the cache's folder.
  commit_root node --env OPENSSL_CONF=/dev/null --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

  mkdir bicep
  printf '#!/bin/sh\nexec /usr/lib/bicep/dotnet/dotnet exec --roll-forward Major /usr/lib/bicep/bicep.dll "$@"\n' >bicep/bicep
  chmod 755 bicep/bicep
  commit_root bicep
  quietly "$buildah" tag localhost/bicep localhost/bicep-amd64 localhost/bicep-arm64

  mkdir radius-types
  cp -R "$(enter_go_module radius && go_module_dir github.com/radius-project/radius)/hack/bicep-types-radius/generated" radius-types/types
  commit_root radius-types
  cd "$1"
  rm -rf roots
}

# This Buildah has a store of its own, pulls nothing, and keeps its mounts to itself.
write_buildah() {
  local conda
  conda=$(part_dir buildah)/conda
  cat >"$1/storage.conf" <<CONF
[storage]
driver = "overlay"
graphroot = "$1/store"
runroot = "$1/run"
CONF
  # The default limits of open files and processes can be above what the machine lets anyone ask for.
  cat >"$1/containers.conf" <<CONF
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=16384:16384"]
[engine]
helper_binaries_dir = ["$(part_dir containerd)"]
[network]
network_config_dir = "$1/networks"
CONF
  echo '{ "default": [{ "type": "insecureAcceptAnything" }], "transports": { "docker": { "": [{ "type": "reject" }] } } }' >"$1/policy.json"
  cat >"$1/bin/buildah" <<WRAPPER
#!/bin/sh
export CONTAINERS_CONF="$1/containers.conf" CONTAINERS_STORAGE_CONF="$1/storage.conf" BUILDAH_ISOLATION=chroot
command=\$1
shift
case \$command in build | commit | from | push) set -- --signature-policy "$1/policy.json" "\$@" ;; esac
exec unshare --mount "$conda/bin/buildah" "\$command" "\$@"
WRAPPER
  chmod +x "$1/bin/buildah"
}

# commit_root <folder> <option of `buildah config`>...: makes the image localhost/<folder>.
commit_root() {
  local container
  chmod -R a+rX "$1"
  container=$("$buildah" from scratch)
  quietly "$buildah" copy "$container" "$1" /
  quietly "$buildah" config "${@:2}" "$container"
  quietly "$buildah" commit --rm "$container" "localhost/$1"
}

# Debian 13 with the toolchain's Node. The toolchain's Bicep is a folder, where the released one is a single
# file, so it comes with the base. Landlock lets Bicep run what is under /usr/lib.
node_root() {
  local program
  cp -a "$(part_dir debian)/root" node
  mkdir -p node/opt/node/etc node/usr/lib/bicep
  cp -a "$(part_dir node)"/conda/{bin,lib} node/opt/node/
  for program in node npm npx; do ln -s "/opt/node/bin/$program" "node/usr/local/bin/$program"; done
  cp -a "$(part_dir bicep)"/bicep/. "$(part_dir bicep)/conda/lib/dotnet" node/usr/lib/bicep/
}
