#include "../../common/sycl_side.hpp"
#include "problem.hpp"

// SYCL has no scan over a whole device. This one, like CUB's, makes a single pass with decoupled look-back.
constexpr int group_size = 256, rounds = 8;

// A tile's state is 0 at first, then its own sum marked `alone`, then the sum up to its end marked `complete`.
using state = sycl::atomic_ref<std::uint64_t, sycl::memory_order::relaxed, sycl::memory_scope::device>;
constexpr std::uint64_t alone = 1ull << 32, complete = 2ull << 32;

// Each state has a cache line to itself, since many groups poll it.
struct alignas(128) slot {
  std::uint64_t word;
};

// Publishes a tile's total and returns the sum of all earlier tiles.
inline std::uint32_t look_back(sycl::sub_group lanes, slot *states, int tile, std::uint32_t total) {
  const int lane = lanes.get_local_linear_id(), width = lanes.get_max_local_range()[0];
  if (lane == 0) state(states[tile].word).store(alone | total);
  std::uint32_t sum = 0;
  for (int other = tile - 1 - lane, nearest = width; nearest == width; other -= width) {
    std::uint64_t seen;
    do seen = other < 0 ? complete : state(states[other].word).load();
    while (sycl::any_of_group(lanes, seen == 0));
    nearest = sycl::reduce_over_group(lanes, seen >= complete ? lane : width, sycl::minimum<>());
    sum += sycl::reduce_over_group(lanes, lane <= nearest ? std::uint32_t(seen) : 0, sycl::plus<>());
  }
  if (lane == 0) state(states[tile].word).store(complete | (sum + total));
  return sum;
}

int main() {
  bench::device device;
  const problem p{device.large};
  const auto *in = reinterpret_cast<const sycl::uint4 *>(device.upload(p.x));
  std::uint32_t *sums = device.output<std::uint32_t>(p.n);
  auto *out = reinterpret_cast<sycl::uint4 *>(sums);
  const int count = p.n / 4, tiles = (count + group_size * rounds - 1) / (group_size * rounds);
  slot *states = device.output<slot>(tiles + 1);
  const double seconds = device.seconds([&] {
    device.queue.memset(states, 0, (tiles + 1) * sizeof *states);
    device.queue.submit([&](sycl::handler &handler) {
      const sycl::local_accessor<std::uint32_t> totals(group_size, handler), shared(2, handler);
      handler.parallel_for(sycl::nd_range<1>(tiles * group_size, group_size), [=](sycl::nd_item<1> item) {
        const sycl::sub_group lanes = item.get_sub_group();
        const int lane = lanes.get_local_linear_id(), width = lanes.get_max_local_range()[0];
        const int part = lanes.get_group_linear_id(), parts = group_size / width;
        // Tiles are taken in the order that groups start, so a group waits only for those that are running.
        if (item.get_local_id(0) == 0) shared[0] = state(states[tiles].word).fetch_add(1);
        sycl::group_barrier(item.get_group());
        const int tile = shared[0], first = (tile * group_size + part * width) * rounds + lane;

        sycl::uint4 held[rounds];
        for (int r = 0; r < rounds; ++r) held[r] = first + r * width < count ? in[first + r * width] : sycl::uint4(0);
        std::uint32_t own = 0;
        for (const sycl::uint4 &four : held) own += four[0] + four[1] + four[2] + four[3];
        own = sycl::reduce_over_group(lanes, own, sycl::plus<>());
        if (lane == 0) totals[part] = own;
        sycl::group_barrier(item.get_group());

        std::uint32_t before = 0, total = 0;
        for (int other = 0; other < parts; ++other) before += other < part ? totals[other] : 0, total += totals[other];
        if (part == 0) {
          const std::uint32_t earlier = look_back(lanes, states, tile, total);
          if (lane == 0) shared[1] = earlier;
        }
        // Later tiles need only the total, so the scan within this one can wait until now.
        std::uint32_t carry = 0;
#pragma unroll
        for (sycl::uint4 &four : held) {
          four[1] += four[0], four[2] += four[1], four[3] += four[2];
          const std::uint32_t through = sycl::inclusive_scan_over_group(lanes, four[3], sycl::plus<>());
          four += carry + through - four[3];
          carry += sycl::select_from_group(lanes, through, width - 1);
        }
        sycl::group_barrier(item.get_group());
        before += shared[1];
        for (int r = 0; r < rounds; ++r)
          if (first + r * width < count) out[first + r * width] = held[r] + before;
      });
    });
  });
  return p.report(seconds, device.download(sums, p.n).data());
}
