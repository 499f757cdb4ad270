# conda-forge's is too old for kube-apiserver to answer a list from its cache, and Radius lists all the time.
title='etcd, from source (about 2 minutes on 2 cores the first time)'

pins() { cat "$toolchain"/go/etcd/go.{mod,sum}; }

recipe() {
  go_programs "$1" etcd
  mv "$1/bin/server" "$1/bin/etcd"
}
