// Large copies between ordinary memory and a device move exactly their bytes, after the commands that they follow, also
// when several threads copy at once.
// flags: -O2
#include "../check.hpp"
#include <sycl/sycl.hpp>
#include <thread>
#include <vector>

using Bytes = std::vector<unsigned char>;

// Its period is prime, so a piece that lands in the wrong place shows.
static unsigned char pattern(size_t i, int seed) { return (i + seed) % 251; }

void there_and_back(sycl::queue q, size_t count, int seed) {
  auto *device = sycl::malloc_device<unsigned char>(count + 4, q);
  auto *pinned = sycl::malloc_host<unsigned char>(count, q);
  Bytes sent(count + 1), found(count + 6, 254);
  for (size_t i = 0; i < count; ++i) pinned[i] = pattern(i, seed);

  // The source of the upload is itself written by a command that has not run yet.
  const auto cleared = q.memset(device, 255, count + 4);
  const auto written = q.copy(pinned, &sent[1], count, cleared);
  const auto uploaded = q.copy(&sent[1], device + 3, count, written);
  const auto changed = q.parallel_for(count, uploaded, [=](size_t i) { ++device[3 + i]; });
  q.copy(device, &found[1], count + 4, changed).wait();

  Bytes expected{254, 255, 255, 255};
  for (size_t i = 0; i < count; ++i) expected.push_back(pattern(i, seed) + 1);
  expected.insert(expected.end(), {255, 254});
  CHECK(found == expected);
  sycl::free(device, q), sycl::free(pinned, q);
}

void through_a_buffer(sycl::queue q, size_t count) {
  Bytes data(count), expected(count);
  for (size_t i = 0; i < count; ++i) expected[i] = (data[i] = pattern(i, 0)) + 2;
  {
    sycl::buffer buffer(data);
    q.submit([&](sycl::handler &h) {
      sycl::accessor bytes(buffer, h);
      h.parallel_for(count, [=](size_t i) { bytes[i] += 2; });
    });
  }
  CHECK(data == expected);
}

int main() {
  constexpr size_t mega = 1 << 20;
  sycl::queue any, ordered{sycl::property::queue::in_order()};
  // Only a GPU cuts copies into pieces.
  const size_t most = any.get_device().is_gpu() ? 70 * mega : mega;
  int seed = 0;
  for (size_t count : {67 * mega + 4097, mega / 3, 2 * mega - 1, 2 * mega, 2 * mega + 1, 8 * mega, 13 * mega - 4}) {
    if (count > most) continue;
    there_and_back(any, count, ++seed);
    there_and_back(ordered, count, ++seed);
    through_a_buffer(any, count);
  }
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 4; ++thread)
    threads.emplace_back([=] {
      for (int round = 0; round < 3; ++round) there_and_back(any, most / 7 + thread, 10 * thread + round);
    });
  for (auto &thread : threads) thread.join();
}
