module flux-radius/toolchain/flux-2.6

go 1.26.0

require github.com/fluxcd/notification-controller v1.6.0
