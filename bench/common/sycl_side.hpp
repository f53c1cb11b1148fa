// The SYCL side's queue and device memory, in plain SYCL 2020.
#pragma once
#include "measure.hpp"

#include <sycl/sycl.hpp>

namespace bench {

// An in-order queue on the default device, with memory that lasts as long as it does.
struct device {
  sycl::queue queue{sycl::property::queue::in_order{}};
  // Whether to take the problem's size for a GPU.
  const bool large = queue.get_device().is_gpu();

  ~device() {
    for (void *memory : allocations_) sycl::free(memory, queue);
  }

  // An array of all ones, which is NaN in floating point, so that a check finds what was not written.
  template <class T> T *output(std::size_t count) {
    T *memory = sycl::malloc_device<T>(count, queue);
    allocations_.push_back(memory);
    queue.memset(memory, 0xff, count * sizeof(T)).wait();
    return memory;
  }

  template <class T> T *upload(const std::vector<T> &values) {
    T *memory = output<T>(values.size());
    queue.memcpy(memory, values.data(), values.size() * sizeof(T)).wait();
    return memory;
  }

  template <class T> std::vector<T> download(const T *memory, std::size_t count) {
    std::vector<T> values(count);
    queue.memcpy(values.data(), memory, count * sizeof(T)).wait();
    return values;
  }

  template <class Run> double seconds(Run run) {
    return bench::seconds(run, [&] { queue.wait_and_throw(); });
  }

private:
  std::vector<void *> allocations_;
};

} // namespace bench
