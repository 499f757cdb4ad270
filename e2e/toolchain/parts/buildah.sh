title='Buildah, which builds images without a daemon'

# It stays off PATH: the part `images` has a wrapper with the right store.
recipe() { conda_install "$1/conda" buildah=1.43.0; }
