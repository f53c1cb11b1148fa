# Builds the workloads into OUT: `make sycl` with any SYCL compiler, `make cuda` with nvcc.
ATTRCC ?= attrcc
SYCLFLAGS ?= -fsycl -O3
NVCC ?= nvcc
NVCCFLAGS ?= -O3 -arch=native
OUT ?= ../build/bench

WORKLOADS := $(notdir $(wildcard workloads/*))
COMMON := $(wildcard common/*)

.PHONY: sycl cuda
sycl: $(WORKLOADS:%=$(OUT)/sycl/%)
cuda: $(WORKLOADS:%=$(OUT)/cuda/%)

$(OUT)/sycl/%: workloads/%/sycl.cpp workloads/%/problem.hpp $(COMMON) $(wildcard $(ATTRCC))
	@mkdir -p $(@D)
	$(ATTRCC) -std=c++17 $(SYCLFLAGS) $< -o $@

$(OUT)/cuda/%: workloads/%/cuda.cu workloads/%/problem.hpp $(COMMON)
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 $(NVCCFLAGS) $< -o $@
