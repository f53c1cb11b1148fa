// Transcendental maths: the Black-Scholes prices of call options, in float, on USM.
#pragma once
#include "../../common/measure.hpp"

constexpr float rate = 0.02f, volatility = 0.3f, half_root_2 = 0.70710678f;

struct problem {
  bool large;
  std::size_t n = large ? 40'000'003 : 2'000'003;
  std::vector<float> spot = bench::random_values<float>(n, 1, 5, 30),
                     strike = bench::random_values<float>(n, 2, 1, 100),
                     years = bench::random_values<float>(n, 3, 0.25, 10);

  int report(double seconds, const float *price) const {
    const bool right = bench::sample(n, 300'000, [&](std::size_t i) {
      const double s = spot[i], k = strike[i], t = years[i], spread = volatility * std::sqrt(t);
      const double d = (std::log(s / k) + (rate + 0.5 * volatility * volatility) * t) / spread;
      const double sold = k * std::exp(-rate * t) * std::erfc((spread - d) * half_root_2);
      return bench::close(price[i], 0.5 * (s * std::erfc(-d * half_root_2) - sold), 2e-5);
    });
    return bench::report("black_scholes", seconds, {16.0 * n, 0}, right);
  }
};
