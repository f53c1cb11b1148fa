// A five-point stencil on a grid of odd sizes, in float, on buffers. The border is copied.
#pragma once
#include "../../common/measure.hpp"

struct problem {
  bool large;
  std::size_t rows = large ? 8191 : 3071, columns = large ? 8197 : 3079, n = rows * columns;
  std::vector<float> in = bench::random_values<float>(n, 1, -1, 1);

  int report(double seconds, const float *out) const {
    bool right = true;
    for (std::size_t y = 0, i = 0; y < rows; ++y)
      for (std::size_t x = 0; x < columns; ++x, ++i) {
        const bool border = y == 0 || x == 0 || y == rows - 1 || x == columns - 1;
        const double expected =
            border ? in[i] : 0.2 * (in[i] + in[i - 1] + in[i + 1] + in[i - columns] + in[i + columns]);
        right &= bench::close(out[i], expected, 1e-6);
      }
    return bench::report("stencil_2d", seconds, {8.0 * n, 5.0 * n}, right);
  }
};
