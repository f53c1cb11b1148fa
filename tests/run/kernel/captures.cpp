// Captures that are device copyable without being trivially copyable, in a program that uses both namespaces.
#include "shared.hpp"

#include <cmath>

using namespace std;
using namespace sycl;

struct counted {
  int value;
  explicit counted(int value) : value(value) {}
  counted(const counted &other) : value(other.value) {}
};
template <> struct sycl::is_device_copyable<counted> : std::true_type {};

struct named_kernel {
  counted given;
  int *out;
  void operator()() const { *out = given.value; }
};

int main(int argc, char **) {
  sycl::queue q{property::queue::in_order()};
  verdict result(q);
  int *failed = result.get();
  shared<int> memory(q, 256);
  int *cells = memory.get();

  const counted seven(7), several[2] = {counted(1), counted(2)};
  const tuple<int, counted> both(3, seven);
  const string *only_pointed_at = nullptr;
  const auto inner = [=] { return seven.value + several[1].value; };
  q.single_task([=] {
    EXPECT(inner() == 9 && get<1>(both).value == 7 && !only_pointed_at);
    EXPECT(sqrt(4.f * float(argc)) == 2 && pow(2.0, argc) == 2 && abs(-argc) == 1 && min(argc, 5) == 1);
    EXPECT(!isnan(float(argc)) && fabs(half(-argc)) == 1 && clamp(argc, 2, 3) == 2 && sqrt(9 * argc) == 3);
  });
  q.single_task(named_kernel{seven, cells}).wait();
  CHECK(cells[0] == 7);

  const sycl::span<int> all_cells(cells, 256);
  for (int i = 0; i < 256; ++i) all_cells[i] = i;
  q.parallel_for(nd_range<1>(32, 32), [=](nd_item<1> it) {
    const sub_group sg = it.get_sub_group();
    const int lane = int(sg.get_local_linear_id()), width = int(sg.get_max_local_range()[0]);
    const int2 loaded = sg.load<2>(global_ptr<int>(all_cells.subspan(100).data()));
    EXPECT(loaded.x() == 100 + lane && loaded.y() == 100 + width + lane && sg.load(cells + 200) == 200 + lane);
    sg.store(cells + sg.get_group_linear_id() * width, -1);
  });
  q.wait();
  CHECK(cells[0] == -1 && cells[31] == -1 && cells[32] == 32);
}
