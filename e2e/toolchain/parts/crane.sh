title='crane, the OCI registry and its client'

pins() { cat "$toolchain"/go/crane/go.{mod,sum}; }

recipe() { go_programs "$1" crane; }
