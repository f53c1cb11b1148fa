// Filling, copying and changing a `joint_matrix`, in sub-groups of several widths, and the queries.
// flags: -O2 -Wno-unsupported-sub-group-size
// on OpenCL: always
#include "matrices.hpp"

#include <sycl/ext/oneapi/matrix/matrix.hpp>

namespace oneapi = sycl::ext::oneapi::experimental;
using oneapi::architecture;

static_assert(SYCL_EXT_ONEAPI_MATRIX == 1);
using ampere = matrix_params<architecture::nvidia_gpu_sm_80, tf32, tf32, float>;
static_assert(ampere::M == 16 && ampere::N == 16 && ampere::K == 8);
static_assert(std::is_same_v<ampere::joint_matrix_b<sub_group, layout::row_major>,
                             joint_matrix<sub_group, tf32, use::b, 8, 16, layout::row_major>>);
static_assert(matrix_params<architecture::nvidia_gpu_sm_70, half, half, float, half, 8, 32, 16>::N == 32);
static_assert(matrix_params<architecture::x86_64, short, short, int, int, 3, 4, 5>::K == 5);

// Computes 2 * X * X + X, where X comes from an accumulator and goes through local memory without a barrier.
void square(sub_group g, const float *x, float *scratch, float *out, int *visits) {
  constexpr auto local = sycl::access::address_space::local_space;
  joint_matrix<sub_group, float, use::accumulator, 16, 16> first, sum;
  joint_matrix<sub_group, bfloat16, use::a, 16, 16, layout::row_major> a;
  joint_matrix<sub_group, bfloat16, use::b, 16, 16, layout::col_major> b;
  joint_matrix<sub_group, std::int8_t, use::a, 16, 16, layout::row_major> bytes;
  joint_matrix_prefetch<16, 16>(g, x, 16, layout::row_major, oneapi::properties{oneapi::prefetch_hint_L2});
  joint_matrix_load(g, sum, pointer(x), 16, layout::col_major);
  joint_matrix_store(g, sum, pointer<local>(scratch), 16, layout::col_major);
  joint_matrix_load(g, first, pointer<local>(scratch), 16, layout::row_major);
  joint_matrix_copy(g, first, bytes);
  joint_matrix_copy(g, first, b);
  joint_matrix_fill(g, a, 2);
  joint_matrix_apply(g, bytes, a, [](std::int8_t from, bfloat16 &to) { to *= from; });
  joint_matrix_fill(g, sum, 1);
  joint_matrix_mad(g, sum, a, b, sum);
  joint_matrix_apply(g, first, sum, [](const float &from, float &to) { to += from; });
  int count = 0;
  joint_matrix_apply(g, sum, [&](float &each) { each -= 1, ++count; });
  joint_matrix<sub_group, int, use::accumulator, 3, 5> small;
  joint_matrix_fill(g, small, 1000);
  joint_matrix_apply(g, small, [&](int each) { count += each; });
  count = sycl::reduce_over_group(g, count, sycl::plus<>());
  if (g.leader()) *visits = count;
  joint_matrix_store(g, sum, pointer(out), 16, layout::row_major);
}

// A width of 0 leaves the choice to the device.
template <int Width> void check_elements(sycl::queue &q) {
  const auto widths = q.get_device().get_info<sycl::info::device::sub_group_sizes>();
  if (Width && !std::count(widths.begin(), widths.end(), Width)) return;
  const shared<float> x(q, 256), out(q, 256);
  const shared<int> visits(q, 1);
  randomise(x, 256);
  q.submit([&](sycl::handler &h) {
     const sycl::local_accessor<float> scratch(256, h);
     const auto body = [=, x = x.get(), out = out.get(), visits = visits.get()](sycl::nd_item<1> item) {
       const sub_group g = item.get_sub_group();
       if (g.get_group_linear_id() == 0) square(g, x, &scratch[0], out, visits);
     };
     const sycl::nd_range<1> items(32, 32);
     if constexpr (Width)
       h.parallel_for(items, [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(Width)]] { body(item); });
     else h.parallel_for(items, body);
   }).wait_and_throw();
  CHECK(visits[0] == 256 + 15 * 1000);
  for (int i = 0; i < 256; ++i) {
    float sum = x[i];
    for (int k = 0; k < 16; ++k) sum += 2 * x[i / 16 * 16 + k] * x[k * 16 + i % 16];
    CHECK(out[i] == sum);
  }
}

void check_tf32(sycl::queue &q) {
  const shared<float> out(q, 256);
  const verdict results(q);
  q.parallel_for(sycl::nd_range<1>(32, 32), [out = out.get(), failed = results.get()](sycl::nd_item<1> item) {
     EXPECT(round_to_tf32(1 + 0x1p-11f) == 1 && round_to_tf32(1 + 0x3p-11f) == 1 + 0x1p-9f);
     EXPECT(round_to_tf32(-1 - 0x1.01p-11f) == -1 - 0x1p-10f && round_to_tf32(FLT_MAX) == INFINITY);
     EXPECT(sycl::isnan(round_to_tf32(sycl::bit_cast<float>(0x7f800001))));
     EXPECT(sycl::isnan(round_to_tf32(sycl::bit_cast<float>(-1))));
     const sub_group g = item.get_sub_group();
     if (g.get_group_linear_id() > 0) return;
     ampere::joint_matrix_a<sub_group, layout::row_major> a;
     ampere::joint_matrix_b<sub_group, layout::row_major> b;
     ampere::joint_matrix_c<sub_group> c;
     joint_matrix_fill(g, a, 1 + 0x7p-12f), joint_matrix_fill(g, b, 1), joint_matrix_fill(g, c, 0);
     joint_matrix_mad(g, c, a, b, c);
     joint_matrix_store(g, c, pointer(out), 16, layout::row_major);
   }).wait_and_throw();
  CHECK(std::count(out.get(), out.get() + 256, 8 + 0x1p-7f) == 256);
}

void check_combinations(const sycl::device &device) {
  const std::vector<combination> all = device.get_info<oneapi::info::device::matrix_combinations>();
  const auto count = [&](matrix_type type) {
    return std::count_if(all.begin(), all.end(), [&](const combination &each) { return each.atype == type; });
  };
  CHECK(count(matrix_type::fp16) == (device.has(sycl::aspect::fp16) ? 12 : 0));
  if (device.is_gpu() && device.get_info<oneapi::info::device::architecture>() < architecture::nvidia_gpu_sm_80) return;
  CHECK(count(matrix_type::sint8) == 3 && count(matrix_type::bf16) == 3 && count(matrix_type::tf32) == 1);
  for (const combination &each : all)
    if (each.atype == matrix_type::tf32)
      CHECK(each.msize == 16 && each.ksize == 8 && each.max_msize == 0 && each.dtype == matrix_type::fp32);
}

// A sub-group that is short cannot hold a matrix.
void check_short_sub_group() {
  bool failed = false;
  sycl::queue q([&](const sycl::exception_list &) { failed = true; });
  if (q.get_backend() != sycl::backend::ext_oneapi_native_cpu) return;
  const shared<float> out(q, 256);
  q.parallel_for(sycl::nd_range<1>(16, 16), [out = out.get()](sycl::nd_item<1> item) {
     ampere::joint_matrix_c<sub_group> c;
     joint_matrix_fill(item.get_sub_group(), c, 0);
     joint_matrix_store(item.get_sub_group(), c, pointer(out), 16, layout::row_major);
   }).wait_and_throw();
  CHECK(failed);
}

int main() {
  sycl::queue q;
  check_elements<0>(q);
  check_elements<8>(q);
  check_elements<1>(q);
  check_tf32(q);
  check_combinations(q.get_device());
  check_short_sub_group();
}
