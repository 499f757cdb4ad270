title='SOPS and age'

recipe() {
  conda_install "$1/conda" go-sops=3.13.1 age=1.3.1
  conda_programs "$1" sops age-keygen
}
