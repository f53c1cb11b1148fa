// The cost of launching a tiny kernel: queued or waited for, on USM or a buffer. CUDA has only plain launches.
#pragma once
#include "../../common/measure.hpp"

struct problem {
  bool large;
  std::size_t n = 64;
  std::vector<unsigned> start = bench::random_values<unsigned>(n, 1, 0, 1000);

  // Each launch adds 1 to every value.
  int report(const char *name, double seconds, const unsigned *values, unsigned launches) const {
    bool right = true;
    for (std::size_t i = 0; i < n; ++i) right &= values[i] == start[i] + launches;
    return bench::report(name, seconds, {0, 0}, right);
  }
};
