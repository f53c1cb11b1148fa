// What both sides of a workload share: random data, timing, checking and the line that reports a result.
#pragma once
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace bench {

// The same well-mixed 64 bits for the same seed and index, on every side.
inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = (index + 1) * 0x9e3779b97f4a7c15 + seed * 0xd1b54a32d192ed03;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

// Uniform numbers from `low` up to `high`.
template <class T> std::vector<T> random_values(std::size_t count, std::uint64_t seed, double low, double high) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = T(low + (high - low) * 0x1p-53 * std::int64_t(random_bits(seed, i) >> 11));
  return values;
}

inline bool close(double value, double expected, double tolerance) {
  return std::fabs(value - expected) <= tolerance * (1 + std::fabs(expected));
}

// Whether `holds` is true of the first and last indices and of random ones between, `samples` in all.
template <class Check> bool sample(std::size_t count, std::size_t samples, Check holds) {
  for (std::size_t i = 0; i < std::min(count, samples / 3); ++i)
    if (!holds(i) || !holds(count - 1 - i) || !holds(random_bits(99, i) % count)) return false;
  return true;
}

// The median seconds that one `run` takes, over batches that each end with a `wait`, after a warm-up.
template <class Run, class Wait> double seconds(Run run, Wait wait) {
  const auto batch = [&](int runs) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < runs; ++i) run();
    wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
  };
  batch(1);
  const int runs = std::clamp(int(0.01 / batch(3)), 1, 2000);
  batch(runs);
  std::vector<double> times(11);
  for (double &time : times) time = batch(runs);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// The least that one run must do.
struct work {
  double bytes, flops;
};

// Prints `result NAME SECONDS BYTES FLOPS ok|wrong` and returns the program's exit status.
inline int report(const char *name, double seconds, work least, bool is_right) {
  std::printf("result %s %.6e %.6e %.6e %s\n", name, seconds, least.bytes, least.flops, is_right ? "ok" : "wrong");
  return !is_right;
}

} // namespace bench
