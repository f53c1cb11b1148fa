// A product of square float matrices, tiled through local memory, on USM.
#pragma once
#include "../../common/measure.hpp"

constexpr int tile = 16;

struct problem {
  bool large;
  int n = large ? 2048 : 512;
  std::size_t size = std::size_t(n) * n;
  std::vector<float> a = bench::random_values<float>(size, 1, -1, 1), b = bench::random_values<float>(size, 2, -1, 1);

  int report(double seconds, const float *c) const {
    const bool right = bench::sample(size, 6000, [&](std::size_t i) {
      double sum = 0;
      for (int k = 0; k < n; ++k) sum += double(a[i / n * n + k]) * b[k * n + i % n];
      return bench::close(c[i], sum, 2e-4);
    });
    return bench::report("matrix_product", seconds, {12.0 * size, 2.0 * size * n}, right);
  }
};
