# Each command runs inside the pinned toolchain, which installs itself. See docs/local-stack.md.
BASE := e2e/toolchain/run base
STACK := e2e/toolchain/run stack
E2E := e2e/toolchain/run e2e
# Jest never frees a test file's modules, so collecting garbage often would only waste time.
JEST := node --experimental-vm-modules --max-semi-space-size=64 --heap-growing-percent=300 --no-compilation-cache --no-flush-bytecode node_modules/.bin/jest
BUNDLED := E2E_BUNDLES=true
# The tests are bound by the CPU, so they spend memory and disk on it. No test cuts the power, so etcd need not wait for the disk.
# Bicep starts sooner if .NET may leave the code that it compiles writable.
TUNED := env GOGC=400 DOTNET_EnableWriteXorExecute=0 ETCD_UNSAFE_NO_FSYNC=true NODE_COMPILE_CACHE=$(CURDIR)/node_modules/.cache/node
CHECKS := test-unit test-lint test-types test-format test-imports test-crds test-chart test-health

.DEFAULT_GOAL := help
.PHONY: help tools test e2e e2e-node e2e-argocd e2e-cluster up down demo bench chaos soak fuzz record-bicep build generate format $(CHECKS)

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

demo: ## Play the story from commit to pods on a local stack, then clean up
	@$(STACK) node e2e/demo.ts

# npm sets NODE too, to the path of Node.js.
up: ## Start Kubernetes, Flux, Radius and the controller in the background; with NODE=real, pods run
	@$(STACK) node e2e/stack/main.ts up $(addprefix --node=,$(filter-out /%,$(NODE)))

down: ## Stop what `make up` started
	@$(BASE) node e2e/stack/main.ts down

test: ## Check format, lint, types, imports and generated files, and run the unit tests
	@$(BASE)
	@$(MAKE) --no-print-directory --keep-going -j2 $(CHECKS)

e2e: build ## Run the end-to-end tests; ARGS goes to jest, as in ARGS=lifecycle
	@$(BUNDLED) $(E2E) $(TUNED) $(JEST) $(ARGS) --maxWorkers=$(if $(E2E_STACK),1,2) --maxConcurrency=3 --selectProjects e2e

e2e-node: ## Run the tests of real pods, with the controller in its image; needs root; ARGS goes to jest
	@$(STACK) node e2e/on-node.ts $(ARGS) --selectProjects pods

e2e-argocd: ## Run the tests of real Argo CD with our sidecar; needs root, and builds Argo CD the first time
	@$(STACK) node e2e/on-argocd.ts $(ARGS) --selectProjects argocd

# Testcontainers' reaper would listen on every interface, so the run removes its container itself.
e2e-cluster: ## Run end-to-end tests on k3s, with our image and Radius's real engine; needs Docker
	@TESTCONTAINERS_RYUK_DISABLED=true $(BASE) node e2e/cluster/main.ts

bench: build ## Time us, Radius's own controller and bare PUTs; ARGS names a part, as in ARGS=one
	@$(BUNDLED) e2e/toolchain/run bench e2e/bench/isolated node e2e/bench/main.ts $(ARGS)

chaos: ## Play commits while processes die and replies are spoilt; SEED and COMMITS default to 1 and 200
	@$(STACK) node e2e/chaos/main.ts

soak: build ## Play commits for a while, and check that memory, descriptors and disk stay flat; MINUTES defaults to 20
	@$(BUNDLED) $(STACK) node e2e/chaos/main.ts soak

fuzz: ## Run the property tests on new seeds for a while; MINUTES defaults to 10, and ARGS is part of a path
	@$(BASE) node scripts/fuzz.ts $(or $(MINUTES),10) $(ARGS)

record-bicep: ## Record what the Bicep at BICEP, a file named bicep, gives for the tests' cases; ARGS names some
	@test -x '$(BICEP)' -a '$(notdir $(BICEP))' = bicep || { echo "set BICEP to the image's Bicep, a file named bicep" >&2; exit 2; }
	@$(BASE) sh -c 'PATH="$$0:$$PATH" exec node scripts/record-bicep.ts $(ARGS)' '$(abspath $(dir $(BICEP)))'

build: ## Bundle the plugin and the controller into dist/
	@$(BASE) node scripts/bundle.ts

generate: ## Write the CRDs and Argo CD's reasons from api/, and the chart's copies from deploy/
	@$(BASE) node scripts/generate-crds.ts
	@$(BASE) node scripts/generate-health.ts
	@$(BASE) node scripts/generate-chart.ts

format: ## Format every file
	@$(BASE) prettier --write --cache --log-level warn .

tools: ## Install the whole toolchain now
	@$(E2E)

test-unit:
	$(BASE) $(TUNED) $(JEST) $(ARGS) --maxWorkers=2 --selectProjects unit

# Type-aware rules depend on other files, which ESLint's cache ignores; CI starts without one.
test-lint:
	$(BASE) eslint --cache --cache-strategy content --cache-location node_modules/.cache/eslint/ .

test-types:
	$(BASE) tsc

test-format:
	$(BASE) prettier --check --cache .

test-imports:
	$(BASE) depcruise api cli controller e2e pkg release

test-crds:
	$(BASE) node scripts/generate-crds.ts --check

test-chart:
	$(BASE) node scripts/generate-chart.ts --check

test-health:
	$(BASE) node scripts/generate-health.ts --check
