// Streaming: y = a x, in float, on USM.
#pragma once
#include "../../common/measure.hpp"

struct problem {
  bool large;
  std::size_t n = large ? 100'000'007 : 16'000'057;
  float a = 1.5f;
  std::vector<float> x = bench::random_values<float>(n, 1, -1, 1);

  int report(double seconds, const float *y) const {
    bool right = true;
    for (std::size_t i = 0; i < n; ++i) right &= y[i] == a * x[i];
    return bench::report("scale_float", seconds, {8.0 * n, 1.0 * n}, right);
  }
};
