title='Go, since this machine has none that is new enough'

recipe() {
  conda_install "$1/conda" go-nocgo=1.26.3
  conda_programs "$1" go
}
