// A sparse matrix in CSR form times a vector, in float, on USM. Rows have 4 to 19 entries near the diagonal.
#pragma once
#include "../../common/measure.hpp"

struct problem {
  bool large;
  int rows = large ? 3'000'017 : 500'009;
  std::vector<int> starts{0}, columns;
  std::vector<float> values, x = bench::random_values<float>(rows, 1, -1, 1);

  explicit problem(bool large) : large(large) {
    for (int row = 0; row < rows; ++row) {
      int column = std::max(0, std::min(row, rows - 1024) - 256);
      for (int left = 4 + bench::random_bits(2, row) % 16; left > 0; --left)
        columns.push_back(column += 1 + bench::random_bits(3, columns.size()) % 48);
      starts.push_back(int(columns.size()));
    }
    values = bench::random_values<float>(columns.size(), 4, -1, 1);
  }

  int report(double seconds, const float *y) const {
    bool right = true;
    for (int row = 0; row < rows; ++row) {
      double sum = 0;
      for (int k = starts[row]; k < starts[row + 1]; ++k) sum += double(values[k]) * x[columns[k]];
      right &= bench::close(y[row], sum, 1e-5);
    }
    return bench::report("sparse_product", seconds, {8.0 * values.size() + 12.0 * rows, 2.0 * values.size()}, right);
  }
};
