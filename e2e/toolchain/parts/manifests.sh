title='Helm and Kustomize'

recipe() {
  conda_install "$1/conda" kubernetes-helm=4.2.0 kustomize=5.8.1
  conda_programs "$1" helm kustomize
}
