title='Kubernetes and rclone'

recipe() {
  conda_install "$1/conda" kubernetes-server=1.34.3 kubernetes-client=1.34.3 rclone=1.73.3
  conda_programs "$1" kube-apiserver kube-controller-manager kubectl rclone
}
