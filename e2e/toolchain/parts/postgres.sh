title='PostgreSQL'

recipe() {
  conda_install "$1/conda" postgresql=18.6
}
