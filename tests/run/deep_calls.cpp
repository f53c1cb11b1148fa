// Functions that would make millions of instructions if every call were inlined, though none is marked `noinline`.
// flags: -O2
#include "check.hpp"

#include <sycl/sycl.hpp>

// Each level calls the one below twice, though the second call seldom runs.
template <int Depth> void mix(sycl::uint4 &state, const unsigned *data) {
  if constexpr (Depth == 0) {
    state = (state * 5 + data[state.x() & 63]) ^ (state >> 3);
  } else {
    mix<Depth - 1>(state += Depth, data);
    if (state.y() % 5 == 0) mix<Depth - 1>(state, data);
  }
}

// It is long too, but the pointer is a constant only where the function is inlined.
unsigned repeat(unsigned (*step)(unsigned), unsigned seed, const unsigned *data) {
  sycl::uint4 state(seed);
  mix<3>(state, data), mix<3>(state, data), mix<3>(state, data), mix<3>(state, data), mix<3>(state, data);
  return step(state.z());
}

constexpr int depth = 20;

int main() {
  sycl::queue queue;
  unsigned *data = sycl::malloc_shared<unsigned>(128, queue);
  for (unsigned i = 0; i < 64; i++) data[i] = i * i;
  const auto result = [=](unsigned i) {
    sycl::uint4 state(i, 2 * i, 3, 4);
    mix<depth>(state, data);
    return repeat([](unsigned x) { return x + 1; }, state.x() ^ state.y(), data) ^
           repeat([](unsigned x) { return x * 3; }, state.z() ^ state.w(), data);
  };
  queue.parallel_for(64, [=](std::size_t i) { data[64 + i] = result(i); }).wait();
  for (unsigned i = 0; i < 64; i++) CHECK(data[64 + i] == result(i));
  sycl::free(data, queue);
}
