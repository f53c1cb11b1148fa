// Reductions of integers with the instruction of `sm_80`, in full and partial sub-groups.
// flags: -O2 --cuda-gpu-arch=sm_80
// not on OpenCL: the flag is for NVIDIA's GPUs
#include "../kernel/shared.hpp"

#include <numeric>

template <class T, class Op> void check(sycl::queue &q, Op op) {
  for (int size : {1, 7, 32, 45, 256, 1000}) {
    const shared<T> in(q, size), of_group(q, size), of_sub_group(q, size), of_some(q, size);
    const shared<int> width(q, 1);
    for (int i = 0; i < size; ++i) in[i] = T(int(i * 2654435761u) / 1024 | 64);
    const int some = (size + 2) / 3;
    q.parallel_for(sycl::nd_range<1>(size, size), [=, in = in.get(), of_group = of_group.get(), width = width.get(),
                                                   of_sub_group = of_sub_group.get(), of_some = of_some.get()](auto item) {
       const int i = item.get_local_id(0);
       of_group[i] = sycl::reduce_over_group(item.get_group(), in[i], op);
       of_sub_group[i] = sycl::reduce_over_group(item.get_sub_group(), in[i], op);
       of_some[i] = sycl::joint_reduce(item.get_group(), in, in + some, op);
       if (i == 0) *width = item.get_sub_group().get_max_local_range()[0];
     }).wait();
    const auto expected = [&](int first, int end) { return std::accumulate(&in[first] + 1, &in[0] + end, in[first], op); };
    for (int i = 0; i < size; ++i) {
      const int first = i - i % width[0];
      CHECK(of_group[i] == expected(0, size) && of_some[i] == expected(0, some));
      CHECK(of_sub_group[i] == expected(first, std::min(size, first + width[0])));
    }
  }
}

int main() {
  sycl::queue q;
  check<int>(q, sycl::plus<>());
  check<unsigned char>(q, std::plus<unsigned char>());
  check<int>(q, sycl::minimum<int>());
  check<unsigned>(q, sycl::minimum<>());
  check<short>(q, sycl::maximum<>());
  check<unsigned short>(q, sycl::maximum<>());
  check<signed char>(q, sycl::bit_and<>());
  check<unsigned>(q, sycl::bit_or<>());
  check<int>(q, sycl::bit_xor<>());
}
