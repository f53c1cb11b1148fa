// A histogram of float values, counted in local memory first, on USM.
#pragma once
#include "../../common/measure.hpp"

// Each group counts `per_item` runs of `group_size` values.
constexpr int bins = 256, group_size = 256, per_item = 128;

struct problem {
  bool large;
  int n = large ? 100'000'007 : 16'000'057, groups = (n - 1) / (group_size * per_item) + 1;
  std::vector<float> x = bench::random_values<float>(n, 1, 0, 0.9999);

  int report(double seconds, const std::vector<unsigned> &counts) const {
    std::vector<unsigned> expected(bins);
    for (const float value : x) ++expected[int(value * bins)];
    return bench::report("histogram", seconds, {4.0 * n, 0}, counts == expected);
  }
};
