// Group algorithms on work-groups and sub-groups, full and short, called again and again.
#include "shared.hpp"

struct odd_sized {
  explicit odd_sized(int n) : small(char(n)), wide(n * 0.5) {}
  char small;
  double wide;
};

template <class Group> void exercise(Group g, int *failed) {
  const int own = int(g.get_local_linear_id()), size = int(g.get_local_linear_range());
  for (int turn = 1; turn <= 3; ++turn) {
    const int source = turn * 7 % size;
    const odd_sized sent = sycl::group_broadcast(g, odd_sized(own), source);
    EXPECT(sent.small == char(source) && sent.wide == source * 0.5);
    EXPECT(sycl::reduce_over_group(g, own * turn, sycl::plus<>()) == turn * size * (size - 1) / 2);
    EXPECT(sycl::reduce_over_group(g, own + 5, 9.0, sycl::minimum<>()) == 5);
    EXPECT(sycl::inclusive_scan_over_group(g, turn, sycl::plus<>()) == turn * (own + 1));
    EXPECT(sycl::exclusive_scan_over_group(g, own, 1L << 40, sycl::plus<>()) == (1L << 40) + own * (own - 1) / 2);
    EXPECT(sycl::any_of_group(g, own == size - turn) == (turn <= size));
    EXPECT(sycl::all_of_group(g, own < turn) == (size <= turn));
  }
}

int main() {
  sycl::queue q{sycl::property::queue::in_order()};
  verdict result(q);
  int *failed = result.get();

  for (sycl::range<2> size : {sycl::range{1, 1}, {1, 32}, {3, 11}, {2, 64}, {7, 37}, {4, 256}})
    q.parallel_for(sycl::nd_range<2>(size * 2, size), [=](sycl::nd_item<2> it) {
      exercise(it.get_group(), failed);
      const sycl::sub_group sg = it.get_sub_group();
      exercise(sg, failed);
      const unsigned lane = sg.get_local_linear_id(), lanes = sg.get_local_linear_range();
      const unsigned left = sycl::shift_group_left(sg, lane, 2), right = sycl::shift_group_right(sg, lane);
      const unsigned partner = sycl::permute_group_by_xor(sg, lane, 1);
      EXPECT(lane + 2 >= lanes || left == lane + 2);
      EXPECT(lane == 0 || right == lane - 1);
      EXPECT((lane ^ 1) >= lanes || partner == (lane ^ 1));
      EXPECT(sycl::select_from_group(sg, lane, lanes - 1 - lane) == lanes - 1 - lane);
    });

  for (int count : {0, 3, 40, 333}) {
    shared<int> values(q, 333), inclusive(q, 333), exclusive(q, 333);
    for (int i = 0; i < 333; ++i) values[i] = exclusive[i] = i + 1;
    int *first = values.get(), *last = first + count, *in = inclusive.get(), *ex = exclusive.get();
    q.parallel_for(sycl::nd_range<1>(40, 40), [=](sycl::nd_item<1> it) {
       const auto g = it.get_group();
       EXPECT(sycl::joint_reduce(g, first, last, sycl::plus<>()) == count * (count + 1) / 2);
       EXPECT(sycl::joint_reduce(it.get_sub_group(), first, last, 10, sycl::maximum<>()) == (count > 10 ? count : 10));
       EXPECT(sycl::joint_any_of(g, first, last, [](int x) { return x == 40; }) == (count >= 40));
       EXPECT(sycl::joint_all_of(g, first, last, [](int x) { return x < 41; }) == (count <= 40));
       EXPECT(sycl::joint_inclusive_scan(g, first, last, in, sycl::plus<>()) == in + count);
       sycl::joint_exclusive_scan(g, ex, ex + count, ex, 7, sycl::plus<>());
     }).wait();
    for (int i = 0; i < count; ++i) CHECK(in[i] == (i + 1) * (i + 2) / 2 && ex[i] == 7 + i * (i + 1) / 2);
  }
}
