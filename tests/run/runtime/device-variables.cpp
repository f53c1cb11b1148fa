// Each context has its own copy of a device_global, which kernels and the copy commands share.
#include "../check.hpp"
#include <future>
#include <sycl/sycl.hpp>

using namespace sycl;
namespace ex = ext::oneapi::experimental;

struct alignas(256) wide {
  int value;
};
ex::device_global<int[2][3]> table;
ex::device_global<wide> aligned;

event add(queue q, int amount, const std::vector<event> &after = {}) {
  return q.single_task(after, [=] { table[1][1] += amount; });
}

int cell(queue q) {
  int value;
  return q.copy(table, &value, 1, 4).wait(), value;
}

void copies(queue q) {
  const int first[6] = {1, 2, 3, 4, 5, 6}, nine = 9;
  int seen[6];
  const event whole = q.copy(first, table);
  const event part = q.memcpy(table, &nine, sizeof nine, sizeof nine, whole);
  q.memcpy(seen, table, sizeof seen, 0, {part, add(q, 10, {whole})}).wait();
  CHECK(seen[0] == 1 && seen[1] == 9 && seen[4] == 15 && seen[5] == 6);
  q.copy(table, seen, 0, 6).wait();
  CHECK_THROWS(errc::invalid, q.copy(first, table, 6, 1));
  CHECK_THROWS(errc::invalid, q.copy(table, seen, 1, std::size_t(1) << 62));
  CHECK_THROWS(errc::invalid, q.memcpy(seen, table, sizeof seen + 1));
  CHECK_THROWS(errc::invalid, q.memcpy(table, first, 2, std::size_t(-1)));

  q.single_task([] { aligned.get().value = 1 + reinterpret_cast<std::uintptr_t>(&aligned.get()) % 256; }).wait();
  wide copy;
  q.submit([&](handler &h) { h.memcpy(&copy, aligned); }).wait();
  CHECK(copy.value == 1);
}

// A context may end while its commands are held back, and the next one starts afresh, even at the same address.
void contexts(const device &dev) {
  for (int round = 0; round < 3; ++round) {
    std::promise<void> go;
    int seen = 0;
    event last;
    {
      const context own(dev);
      queue one(own, dev), other(own, dev);
      const event held = one.submit([&](handler &h) { h.host_task([&] { go.get_future().wait(); }); });
      last = other.copy(table, &seen, 1, 4, add(one, 3, {held}));
    }
    go.set_value();
    last.wait();
    CHECK(seen == 3);
  }
}

int main() {
  queue q;
  copies(q);
  contexts(q.get_device());
  CHECK(cell(queue()) == 15);
  for (const device &other : device::get_devices()) CHECK(other == q.get_device() || cell(queue(other)) == 0);
}
