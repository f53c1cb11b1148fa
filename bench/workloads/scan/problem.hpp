// The inclusive prefix sums of an array of 32-bit integers, on USM.
#pragma once
#include "../../common/measure.hpp"

struct problem {
  bool large;
  std::size_t n = large ? 100'000'004 : 16'000'004;
  std::vector<std::uint32_t> x = bench::random_values<std::uint32_t>(n, 1, 0, 1000);

  int report(double seconds, const std::uint32_t *sums) const {
    bool right = true;
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < n; ++i) right &= sums[i] == (sum += x[i]);
    return bench::report("scan", seconds, {8.0 * n, 0}, right);
  }
};
