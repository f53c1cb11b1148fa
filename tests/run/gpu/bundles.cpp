// A GPU thread runs several items of a large range. Each must still run once, and see its own writes in order.
#include "../check.hpp"

#include <algorithm>
#include <sycl/sycl.hpp>
#include <vector>

// Enough to be bundled on a GPU of 200 multiprocessors.
constexpr std::size_t most = 3'400'000;

sycl::queue queue{sycl::property::queue::in_order{}};

struct array {
  unsigned *data = sycl::malloc_device<unsigned>(most, queue);
  ~array() { sycl::free(data, queue); }

  unsigned *filled(unsigned value) {
    queue.fill(data, value, most);
    return data;
  }

  // Whether the first `count` values are as `expected` says, and the rest are 0.
  template <class Expected> bool holds(std::size_t count, Expected expected) const {
    std::vector<unsigned> values(most);
    queue.copy(data, values.data(), most).wait();
    for (std::size_t i = 0; i < most; ++i)
      if (values[i] != (i < count ? unsigned(expected(i)) : 0)) return false;
    return true;
  }
};

template <int Dimensions> void each_item_runs_once(array &a, sycl::range<Dimensions> size) {
  unsigned *out = a.filled(0);
  queue.parallel_for(size, [=](sycl::item<Dimensions> item) { out[item.get_linear_id()] += item.get_linear_id() + 1; });
  CHECK(a.holds(size.size(), [](std::size_t i) { return i + 1; }));
}

int main() {
  array a, b;
  for (const std::size_t n : {1, 1023, 3'276'800, 3'276'801, 3'277'569}) each_item_runs_once(a, sycl::range<1>(n));
  for (const auto size : {sycl::range<2>(1831, 1829), {17, 199'999}, {1'100'003, 3}}) each_item_runs_once(a, size);
  for (const auto size : {sycl::range<3>(149, 151, 147), {300'001, 2, 5}}) each_item_runs_once(a, size);

  // Items that branch apart, on their index, at every distance from the end of a bundle.
  const std::size_t n = most - 77;
  for (const std::size_t limit : {n - 300, n - 1000}) {
    unsigned *out = a.filled(0);
    queue.parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) {
      if (i[0] >= limit) return;
      if (i[0] % 1000 < 600) out[i] += 1;
      else out[i] ^= 6;
    });
    CHECK(a.holds(limit, [](std::size_t i) { return i % 1000 < 600 ? 1 : 6; }));
  }

  // A read sees the item's own write through another pointer, if and only if they are the same array.
  for (const bool same : {false, true}) {
    unsigned *out = a.filled(0), *in = same ? out : b.filled(5);
    queue.parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) {
      const unsigned before = in[i];
      out[i] = 10;
      out[i] = 100 * before + in[i];
    });
    CHECK(a.holds(n, [&](std::size_t) { return same ? 10 : 505; }));
  }

  // An item's stores keep their order, whatever they alias.
  for (const bool same : {false, true}) {
    unsigned *out = a.filled(0), *other = same ? out : b.filled(0);
    queue.parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) {
      out[i] = 1;
      other[i] = 3 * i[0];
    });
    CHECK(a.holds(n, [&](std::size_t i) { return same ? 3 * i : 1; }));
  }

  // An atomic update of one address is done for each item, and gives each its own result.
  unsigned *seen = a.filled(0), *tickets = b.filled(0);
  queue.parallel_for(sycl::range<1>(n), [=](sycl::id<1> i) {
    using counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;
    seen[counter(*tickets).fetch_add(1)] += 1 + (i[0] >= n);
  });
  CHECK(a.holds(n, [](std::size_t) { return 1; }) && b.holds(1, [&](std::size_t) { return n; }));

  // The items of a bundle share a loop and what it loads.
  unsigned *out = a.filled(0), *table = b.filled(3);
  const int rounds = 7;
  queue.parallel_for(sycl::range<1>(n), [=, count = rounds + 0](sycl::id<1> i) {
    unsigned value = i[0];
    for (int k = 0; k < count; ++k) value = value * table[k] + 1;
    out[i] = value;
  });
  CHECK(a.holds(n, [](std::size_t i) { return i * 2187 + 1093; }));

  // What an item updates in a loop can stay in a register, unless it also reads it through another pointer.
  for (const unsigned *in : {table, out}) {
    queue.fill(out, 1u, n);
    queue.parallel_for(sycl::range<1>(n), [=, count = rounds + 0](sycl::id<1> i) {
      for (int k = 0; k < count; ++k) out[i] += in[i] + table[k];
    });
    CHECK(a.holds(n, [&](std::size_t) { return in == out ? 509 : 43; }));
  }
}
