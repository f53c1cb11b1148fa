// Each kind of launch visits each index once and describes it consistently.
#include "shared.hpp"

using sycl::id, sycl::range;

static_assert(range{2, 3} + 1 == range{3, 4} && (id{7, 9} % id{4, 5}) == id{3, 4} && id<1>(3) == 3);
static_assert(std::is_convertible_v<id<1>, int> && !std::is_convertible_v<id<2>, std::size_t>);

int main(int argc, char **) {
  sycl::queue q{sycl::property::queue::in_order()};
  verdict result(q);
  int *failed = result.get();
  shared<int> counts(q, 4 * 6 * 10);
  int *visits = counts.get();

  q.parallel_for(range{240}, [=](int i) { ++visits[i]; });
  q.parallel_for(range{24 * argc, 10}, [=](id<2> i) { ++visits[i[0] * 10 + i[1]]; });
  q.parallel_for(range{4, 6, 10}, [=](sycl::item<3, false> it) { ++visits[it.get_linear_id()]; });
  q.submit([&](sycl::handler &h) {
    h.parallel_for(range{24, 10}, id{5, 7}, [=](auto it) {
      EXPECT(it.get_offset() == id{5, 7} && it.get_range() == range{24, 10});
      EXPECT(it.get_linear_id() == (it[0] - 5) * 10 + it[1] - 7);
      ++visits[it.get_linear_id()];
    });
  });
  q.parallel_for(sycl::nd_range<3>({4, 6, 10}, {2, 3, 5}, {1, 2, 3}), [=](sycl::nd_item<3> it) {
    const sycl::group<3> g = it.get_group();
    EXPECT(it.get_global_id() == g.get_group_id() * it.get_local_range() + it.get_local_id() + id{1, 2, 3});
    EXPECT(g.get_group_range() == range{2, 2, 2} && g.get_local_linear_range() == 30);
    EXPECT(it.get_local_linear_id() == (it.get_local_id(0) * 3 + it.get_local_id(1)) * 5 + it.get_local_id(2));
    const sycl::sub_group sg = it.get_sub_group();
    EXPECT(sg.get_group_linear_id() * sg.get_max_local_range()[0] + sg.get_local_linear_id() ==
           g.get_local_linear_id());
    ++visits[it.get_global_linear_id()];
  });
  q.submit([&](sycl::handler &h) {
    h.parallel_for_work_group(range{6, 2}, range{4, 5}, [=](sycl::group<2> g) {
      int seen[21] = {}, total = 0;
      sycl::private_memory<std::size_t, 2> own(g);
      g.parallel_for_work_item([&](sycl::h_item<2> it) { own(it) = it.get_global().get_linear_id(); });
      g.parallel_for_work_item([&](sycl::h_item<2> it) { ++visits[own(it)]; });
      g.parallel_for_work_item(range{7, 3}, [&](sycl::h_item<2> it) {
        EXPECT(it.get_physical_local_id(0) == it.get_logical_local_id(0) % 4);
        ++seen[it.get_logical_local().get_linear_id()];
      });
      for (const int times : seen) total += times == 1;
      EXPECT(total == 21);
    });
  });
  q.submit([&](sycl::handler &h) {
    h.parallel_for_work_group(range{6}, range{40}, [=](sycl::group<1> g) {
      g.parallel_for_work_item([&](sycl::h_item<1> it) { ++visits[it.get_global_id(0)]; });
    });
  });
  q.wait();
  for (int i = 0; i < 240; ++i) CHECK(visits[i] == 7);
}
