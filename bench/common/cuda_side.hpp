// The CUDA side's stream and device memory.
#pragma once
#include "measure.hpp"

#include <cstdlib>
#include <cuda_runtime.h>

namespace bench {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(2);
}

// The number of blocks that cover `count` items.
inline unsigned blocks(std::size_t count, unsigned block) { return unsigned((count + block - 1) / block); }

// A stream on the first GPU. Its memory lasts until the program ends.
struct device {
  cudaStream_t stream;
  static constexpr bool large = true;

  // Prints `ceiling BYTES FLOPS NAME`: what the GPU's clocks allow in a second, with `float` FMAs.
  device() {
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    cudaDeviceProp gpu;
    check(cudaGetDeviceProperties(&gpu, 0));
    const int lanes = gpu.major * 10 + gpu.minor <= 80 ? 64 : 128;
    std::printf("ceiling %.6e %.6e %s\n", 2e3 * attribute(cudaDevAttrMemoryClockRate) * gpu.memoryBusWidth / 8,
                2e3 * attribute(cudaDevAttrClockRate) * lanes * gpu.multiProcessorCount, gpu.name);
  }

  static int attribute(cudaDeviceAttr which) {
    int value;
    check(cudaDeviceGetAttribute(&value, which, 0));
    return value;
  }

  // An array of all ones, which is NaN in floating point, so that a check finds what was not written.
  template <class T> T *output(std::size_t count) {
    T *memory;
    check(cudaMalloc(&memory, count * sizeof(T)));
    check(cudaMemsetAsync(memory, 0xff, count * sizeof(T), stream));
    return memory;
  }

  template <class T> T *upload(const std::vector<T> &values) {
    T *memory = output<T>(values.size());
    check(cudaMemcpyAsync(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice, stream));
    wait();
    return memory;
  }

  template <class T> std::vector<T> download(const T *memory, std::size_t count) {
    std::vector<T> values(count);
    check(cudaMemcpyAsync(values.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost, stream));
    wait();
    return values;
  }

  void wait() { check(cudaStreamSynchronize(stream)); }

  template <class Run> double seconds(Run run) {
    return bench::seconds(run, [&] { check(cudaGetLastError()), wait(); });
  }
};

} // namespace bench
