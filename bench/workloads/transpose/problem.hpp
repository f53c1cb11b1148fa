// A transposition of a float matrix of odd sizes, tiled through local memory, on USM.
#pragma once
#include "../../common/measure.hpp"

// A group of `pass` rows moves a square tile.
constexpr int tile = 32, pass = 8;

struct problem {
  bool large;
  int rows = large ? 8191 : 3071, columns = large ? 8197 : 3079;
  std::size_t n = std::size_t(rows) * columns;
  std::vector<float> in = bench::random_values<float>(n, 1, -1, 1);

  int report(double seconds, const float *out) const {
    const bool right =
        bench::sample(n, 1'000'000, [&](std::size_t i) { return out[i] == in[i % rows * columns + i / rows]; });
    return bench::report("transpose", seconds, {8.0 * n, 0}, right);
  }
};
