// A small neural network, whose 2 KB of weights the kernel takes by value, on USM.
#pragma once
#include "../../common/measure.hpp"

struct network {
  static constexpr int most = 128;
  struct unit {
    float from_x, from_y, bias, weight;
  } units[most];
  int count;
};

struct problem {
  bool large;
  std::size_t n = large ? 16'000'057 : 1'000'003;
  std::vector<float> x = bench::random_values<float>(n, 1, -1, 1), y = bench::random_values<float>(n, 2, -1, 1);
  network net{{}, 100};

  explicit problem(bool large) : large(large) {
    const auto v = bench::random_values<float>(4 * net.count, 3, -1, 1);
    for (int k = 0; k < net.count; ++k) net.units[k] = {v[4 * k], v[4 * k + 1], v[4 * k + 2], v[4 * k + 3]};
  }

  int report(double seconds, const float *out) const {
    const bool right = bench::sample(n, 100'000, [&](std::size_t i) {
      double sum = 0;
      for (const auto &unit : net.units)
        sum += unit.weight * std::max(0.0, double(unit.bias) + unit.from_x * x[i] + unit.from_y * y[i]);
      return bench::close(out[i], sum, 2e-5);
    });
    return bench::report("large_capture", seconds, {12.0 * n, 7.0 * net.count * n}, right);
  }
};
