title='OpenSSL, for the certificates of tests'

recipe() {
  conda_install "$1/conda" openssl=3.6.5
  conda_programs "$1" openssl
}
