// Kernel properties reach a kernel as its attributes do, from a launch and from a function object.
// kernel Task: device_has(*)
// kernel Items: reqd_work_group_size(2,4) reqd_sub_group_size(32)
// kernel Both: work_group_size_hint(8) max_linear_work_group_size(64) max_group_shape(32)
// kernel Sum: reqd_work_group_size(16)
// kernel Groups: reqd_work_group_size(4)
// prints: 16 refused refused
#include <sycl/sycl.hpp>

namespace x = sycl::ext::oneapi::experimental;

static_assert(x::work_group_size<2, 4>[1] == 4 && x::sub_group_size<32>.value == 32);
static_assert(x::has_compile_time_kernel_effect_v<decltype(x::sub_group_size<8>)>);
static_assert(!x::has_compile_time_kernel_effect_v<x::work_group_scratch_size>);

struct Own {
  void operator()(sycl::nd_item<1>) const {}
  auto get(x::properties_tag) { return x::properties{x::max_linear_work_group_size<64>}; }
};

template <class Launch> const char *outcome(Launch launch) try {
  return launch(), "ran";
} catch (sycl::exception &error) {
  return error.code() == sycl::errc::nd_range ? "refused" : error.what();
}

int main() {
  sycl::queue q;
  int *sum = sycl::malloc_shared<int>(1, q);
  *sum = 0;
  q.single_task<class Task>(x::properties{x::device_has<sycl::aspect::fp64>}, [] {});
  const x::properties sizes{x::work_group_size<2, 4>, x::sub_group_size<32>};
  q.parallel_for<class Items>(sycl::nd_range<2>({2, 4}, {2, 4}), sizes, [](sycl::nd_item<2>) {});
  const x::properties bounds{x::work_group_size_hint<8>, x::max_work_group_size<32>};
  q.parallel_for<class Both>(sycl::nd_range<1>(32, 32), bounds, Own{});
  q.parallel_for<class Sum>(sycl::nd_range<1>(16, 16), x::properties{x::work_group_size<16>},
                            sycl::reduction(sum, sycl::plus<>()), [](sycl::nd_item<1>, auto &total) { total += 1; });
  q.submit([&](sycl::handler &h) {
    h.parallel_for_work_group<class Groups>(sycl::range(2), sycl::range(4), x::properties{x::work_group_size<4>},
                                            [](sycl::group<1>) {});
  });
  q.wait();

  // One unnamed lambda, under two lists.
  const auto idle = [](sycl::nd_item<1>) {};
  q.parallel_for(sycl::nd_range<1>(8, 8), x::properties{x::work_group_size<8>}, idle);
  std::printf("%d %s %s\n", *sum,
              outcome([&] { q.parallel_for(sycl::nd_range<1>(8, 8), x::properties{x::work_group_size<4>}, idle); }),
              outcome([&] { q.parallel_for(sycl::nd_range<1>(128, 128), Own{}); }));
  q.wait();
}
