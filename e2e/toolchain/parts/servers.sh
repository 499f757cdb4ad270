title='Kubernetes, etcd, rclone and OpenSSL'

recipe() {
  conda_install "$1/conda" kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 \
    rclone=1.73.3 openssl=3.6.5
  conda_programs "$1" kube-apiserver kube-controller-manager kubectl etcd rclone openssl
}
