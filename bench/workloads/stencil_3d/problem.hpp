// A seven-point stencil on the interior of a grid of odd sizes, in double, on USM.
#pragma once
#include "../../common/measure.hpp"

struct problem {
  bool large;
  int nx = large ? 387 : 195, ny = large ? 353 : 177, nz = large ? 321 : 161;
  std::size_t n = std::size_t(nx) * ny * nz;
  std::vector<double> in = bench::random_values<double>(n, 1, -1, 1);

  int report(double seconds, const double *out) const {
    bool right = true;
    for (int z = 0, i = 0, plane = nx * ny; z < nz; ++z)
      for (int y = 0; y < ny; ++y)
        for (int x = 0; x < nx; ++x, ++i) {
          if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) {
            right &= std::isnan(out[i]);
            continue;
          }
          const double around = in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane];
          right &= bench::close(out[i], 0.4 * in[i] + 0.1 * around, 1e-14);
        }
    return bench::report("stencil_3d", seconds, {16.0 * n, 8.0 * n}, right);
  }
};
