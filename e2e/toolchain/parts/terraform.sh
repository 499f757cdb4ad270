title='Terraform, for recipes'

recipe() {
  conda_install "$1/conda" terraform=1.15.5
  conda_programs "$1" terraform
}
