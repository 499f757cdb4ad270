title='Node.js'

recipe() {
  conda_install "$1/conda" nodejs=24.16.0
  conda_programs "$1" node npm npx
}
