// The OpenMP side's memory: aligned, on huge pages where the system has them, and first touched by the threads.
#pragma once
#include "measure.hpp"

#include <cstdlib>
#include <sys/mman.h>

namespace bench {

// A copy that lasts until the program ends.
template <class T> T *shared_copy(const std::vector<T> &values) {
  const std::size_t page = 2 << 20, bytes = (values.size() * sizeof(T) / page + 1) * page;
  T *memory = static_cast<T *>(std::aligned_alloc(page, bytes));
  madvise(memory, bytes, MADV_HUGEPAGE);
#pragma omp parallel for
  for (std::size_t i = 0; i < values.size(); ++i) memory[i] = values[i];
  return memory;
}

template <class Run> double seconds(Run run) {
  return seconds(run, [] {});
}

} // namespace bench
