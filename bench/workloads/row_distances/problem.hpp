// The squared distance between each row of one matrix and the same row of another, in float, on USM. A work-item has a
// row, so neighbours read far apart.
#pragma once
#include "../../common/measure.hpp"

struct problem {
  bool large;
  int rows = large ? 500'009 : 50'021, length = large ? 200 : 100;
  std::vector<float> a = bench::random_values<float>(rows * length, 1, -1, 1), b = bench::random_values<float>(rows * length, 2, -1, 1);

  explicit problem(bool large) : large(large) {}

  int report(double seconds, const float *distances) const {
    bool right = true;
    for (int row = 0; row < rows; ++row) {
      double sum = 0;
      for (int at = row * length; at < (row + 1) * length; ++at) sum += (double(a[at]) - b[at]) * (double(a[at]) - b[at]);
      right &= bench::close(distances[row], sum, 1e-4);
    }
    return bench::report("row_distances", seconds, {8.0 * a.size() + 4.0 * rows, 3.0 * a.size()}, right);
  }
};
