// The gravitational acceleration of every body by every other, in float, on USM.
#pragma once
#include "../../common/measure.hpp"

struct alignas(16) body {
  float x, y, z, mass;
};

constexpr float softening = 1e-2f;

struct problem {
  bool large;
  int n = large ? 200'000 : 6000;
  std::vector<body> bodies;

  explicit problem(bool large) : large(large) {
    const auto v = bench::random_values<float>(4 * n, 1, 0, 1);
    for (int i = 0; i < n; ++i) bodies.push_back({v[4 * i], v[4 * i + 1], v[4 * i + 2], v[4 * i + 3] / n});
  }

  int report(double seconds, const body *pull) const {
    const bool right = bench::sample(n, 90, [&](std::size_t i) {
      double x = 0, y = 0, z = 0;
      for (const body &other : bodies) {
        const double dx = other.x - bodies[i].x, dy = other.y - bodies[i].y, dz = other.z - bodies[i].z;
        const double squared = dx * dx + dy * dy + dz * dz + softening, f = other.mass / (squared * std::sqrt(squared));
        x += f * dx, y += f * dy, z += f * dz;
      }
      return bench::close(pull[i].x, x, 1e-3) && bench::close(pull[i].y, y, 1e-3) && bench::close(pull[i].z, z, 1e-3);
    });
    return bench::report("n_body", seconds, {32.0 * n, 19.0 * n * n}, right);
  }
};
