title='a Node.js that is too old, to test the refusal'

# It stays off PATH.
recipe() { conda_install "$1/conda" nodejs=20.20.2; }
