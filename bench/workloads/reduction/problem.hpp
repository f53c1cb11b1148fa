// The sum of an array of float, on USM.
#pragma once
#include "../../common/measure.hpp"

struct problem {
  bool large;
  std::size_t n = large ? 100'000'007 : 16'000'057;
  std::vector<float> x = bench::random_values<float>(n, 1, -1, 1);

  int report(double seconds, float sum) const {
    double expected = 0;
    for (const float value : x) expected += value;
    return bench::report("reduction", seconds, {4.0 * n, 1.0 * n}, bench::close(sum, expected, 2e-4));
  }
};
