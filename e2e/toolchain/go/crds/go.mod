module flux-radius/toolchain/crds

go 1.26.0

require (
	github.com/argoproj/argo-cd/v3 v3.3.0
	github.com/projectcontour/contour v1.32.0
)
