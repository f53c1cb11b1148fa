# Builds the workloads into OUT: `make sycl` with any SYCL compiler, `make cuda` with nvcc, `make openmp` with CXX.
ATTRCC ?= attrcc
SYCLFLAGS ?= -fsycl -O3
NVCC ?= nvcc
NVCCFLAGS ?= -O3 -arch=native
OPENMPFLAGS ?= -O3 -march=native -fopenmp
OUT ?= ../build/bench

WORKLOADS := $(notdir $(wildcard workloads/*))
COMMON := $(wildcard common/*)

.PHONY: sycl cuda openmp
sycl: $(WORKLOADS:%=$(OUT)/sycl/%)
cuda: $(WORKLOADS:%=$(OUT)/cuda/%)
openmp: $(patsubst workloads/%/openmp.cpp,$(OUT)/openmp/%,$(wildcard workloads/*/openmp.cpp))

$(OUT)/sycl/%: workloads/%/sycl.cpp workloads/%/problem.hpp $(COMMON) $(wildcard $(ATTRCC))
	@mkdir -p $(@D)
	$(ATTRCC) -std=c++17 $(SYCLFLAGS) $< -o $@

$(OUT)/cuda/%: workloads/%/cuda.cu workloads/%/problem.hpp $(COMMON)
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 $(NVCCFLAGS) $< -o $@

$(OUT)/openmp/%: workloads/%/openmp.cpp workloads/%/problem.hpp $(COMMON)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(OPENMPFLAGS) $< -o $@

$(OUT)/startup: startup.cpp $(wildcard $(ATTRCC))
	@mkdir -p $(@D)
	$(ATTRCC) -std=c++17 $(SYCLFLAGS) $< -o $@
