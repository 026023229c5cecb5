# Needs Go, make and, for the tests, a C++ compiler. The other targets say what else they need.
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
BUILD = CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X github.com/lvqgpu/lvqgpu/engine.version=$(VERSION)'
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
RIVAL_ENV = .cache/rival
PYTHON ?= $(RIVAL_ENV)/bin/python
# A Python with scikit-learn and pandas; for the tests with pytest and psutil, and for the wheels with hatchling.
LVQGPU_PYTHON ?= python3
FROM_CHECKOUT = LVQGPU_BINARY=$(CURDIR)/bin/lvqgpu PYTHONPATH=$(CURDIR)/python $(LVQGPU_PYTHON)

.PHONY: build demo test full-test race-test lint generate bench bench-wide dist gpu-kit slurm-test
.PHONY: avx512-test neon-test full-neon-test wheel python-test install-test bench-python

build:
	$(BUILD) -o bin/lvqgpu ./cmd/lvqgpu

demo: build
	bin/lvqgpu study example:spectra --splits 20

# -short tries fewer models and seeds on the GPU's code.
test:
	go test -short ./...

full-test:
	go test -timeout 14m ./...

python-test: build
	$(FROM_CHECKOUT) -m pytest -q

# Installs this platform's wheel, and the last commit from its git URL, each in a new environment.
install-test:
	$(MAKE) wheel PLATFORMS=$$(go env GOOS)/$$(go env GOARCH)
	python/tests/install.sh $(LVQGPU_PYTHON) dist/lvqgpu-*.whl git+file://$(CURDIR)

# The packages that share work among goroutines. Long tests of numbers take no path that the others don't.
OF_NUMBERS = OddSizes|EveryOptimizer|InstructionSets|LeanPrograms|EveryDefault|OnRealData|ReductionChanges|NearlyParallel
race-test:
	go test -race -short -timeout 14m -skip '$(OF_NUMBERS)' \
		./cpu ./engine ./engine/data/... ./engine/internal/... ./engine/study ./internal/parallel

# Needs golangci-lint, ruff and mypy, and for mypy the Python package's dependencies, hatchling and pandas-stubs.
lint:
	go vet ./...
	GOARCH=arm64 go vet ./internal/simd ./internal/precision
	golangci-lint run
	ruff check .
	mypy bench/rival.py bench/peers.py
	mypy --strict python/lvqgpu python/hatch_build.py bench/overhead.py

generate:
	go generate ./internal/simd ./internal/precision ./cmd/lvqgpu/internal/bridge

# Needs PYTHON with NumPy, JAX and PyTorch, or micromamba to make one.
bench: build $(filter $(RIVAL_ENV)/%,$(PYTHON))
	bin/lvqgpu bench --rival $(PYTHON) $(FLAGS)

$(RIVAL_ENV)/bin/python:
	micromamba create -y -q -p $(CURDIR)/$(RIVAL_ENV) -c conda-forge python=3.12 numpy jax pytorch-cpu scikit-learn

bench-wide: build
	bin/lvqgpu bench --wide $(FLAGS)

bench-python: build
	$(FROM_CHECKOUT) bench/overhead.py $(FLAGS)

wheel:
	rm -f dist/lvqgpu-*.whl
	set -e; for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} LVQGPU_VERSION=$(VERSION) $(LVQGPU_PYTHON) -m hatchling build -t wheel; \
	done

# Needs zip, and sha256sum or shasum.
dist:
	rm -f dist/lvqgpu-*.tar.gz dist/lvqgpu-*.zip
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=lvqgpu-$(VERSION)-$$os-$$arch; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o dist/$$name/ ./cmd/lvqgpu; \
		cp -R README.md LICENSE CHANGELOG.md docs dist/$$name/; \
		cp engine/data/examples/CREDITS.md dist/$$name/; \
		if [ $$os = windows ]; then (cd dist && zip -qr $$name.zip $$name); else tar -C dist -czf dist/$$name.tar.gz $$name; fi; \
		rm -r dist/$$name; \
	done
	cd dist && { sha256sum lvqgpu-* 2>/dev/null || shasum -a 256 lvqgpu-*; } > SHA256SUMS

# Needs what the script says: an emulator and a kernel.
avx512-test:
	internal/simd/emulate-avx512.sh

# These need Debian's qemu-user and libc6-arm64-cross. The Cortex-A53 has no more than ARMv8.0.
ARM64 = CGO_ENABLED=0 GOOS=linux GOARCH=arm64
QEMU = -exec 'qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu'

neon-test:
	$(ARM64) go test $(QEMU) -run /neon ./internal/simd ./internal/precision
	$(ARM64) go test $(QEMU) -run 'InstructionSetsAgree|ARunInABatch/neon' ./cpu
	$(ARM64) go run $(QEMU) ./cmd/lvqgpu gradcheck --device cpu --precision float32
	$(ARM64) go run $(QEMU) ./cmd/lvqgpu gradcheck --device cpu --precision float64

full-neon-test: neon-test
	$(ARM64) go test $(QEMU) -timeout 1h ./internal/simd ./internal/dense ./cpu

# One folder for a Linux host with a GPU. With LVQGPU_CUDA_HOME it also holds the cu binding's build.
gpu-kit:
	rm -rf dist/gpu-kit
	GOOS=linux $(BUILD) -o dist/gpu-kit/lvqgpu ./cmd/lvqgpu
ifdef LVQGPU_CUDA_HOME
	toolkit=$(firstword $(wildcard $(LVQGPU_CUDA_HOME)/targets/*-linux) $(LVQGPU_CUDA_HOME)); \
	CGO_CFLAGS="-I$(CURDIR)/kernels/driver/cuda13 -I$$toolkit/include" CGO_LDFLAGS="-L$$toolkit/lib/stubs -L$$toolkit/lib64/stubs" \
		$(subst CGO_ENABLED=0,CGO_ENABLED=1,$(BUILD)) -tags cu -o dist/gpu-kit/lvqgpu-cu ./cmd/lvqgpu
endif
	gzip dist/gpu-kit/lvqgpu*
	cp bench/kit/run.sh dist/gpu-kit/

# Needs Debian's slurm-wlm and munge.
slurm-test: build
	docs/cluster/rehearse.sh bin/lvqgpu
