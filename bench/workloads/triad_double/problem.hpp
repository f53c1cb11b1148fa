// Streaming: z = x + a y, in double, on buffers.
#pragma once
#include "../../common/measure.hpp"

struct problem {
  bool large;
  std::size_t n = large ? 40'000'003 : 6'000'011;
  double a = 0.4;
  std::vector<double> x = bench::random_values<double>(n, 1, -1, 1), y = bench::random_values<double>(n, 2, -1, 1);

  int report(double seconds, const double *z) const {
    bool right = true;
    for (std::size_t i = 0; i < n; ++i) right &= bench::close(z[i], x[i] + a * y[i], 1e-15);
    return bench::report("triad_double", seconds, {24.0 * n, 2.0 * n}, right);
  }
};
