// A one-dimensional filter whose length is a specialization constant, or in CUDA a template argument, on USM.
#pragma once
#include "../../common/measure.hpp"

constexpr int taps = 9;

struct problem {
  bool large;
  std::size_t n = large ? 60'000'011 : 8'000'009;
  std::vector<float> in = bench::random_values<float>(n + taps, 1, -1, 1),
                     weights = bench::random_values<float>(taps, 2, -1, 1);

  int report(double seconds, const float *out) const {
    const bool right = bench::sample(n, 1'000'000, [&](std::size_t i) {
      double sum = 0;
      for (int k = 0; k < taps; ++k) sum += double(weights[k]) * in[i + k];
      return bench::close(out[i], sum, 1e-6);
    });
    return bench::report("convolution", seconds, {8.0 * n, 2.0 * taps * n}, right);
  }
};
