// The functions and vectors of `bfloat16`, the extra native functions, `dot_acc` and the hints about caches.
#include "shared.hpp"

namespace x = sycl::ext::oneapi::experimental;
using sycl::rounding_mode, sycl::ext::oneapi::bfloat16, sycl::ext::oneapi::dot_acc;

template <class T, class = void> constexpr bool has_sqrt = false;
template <class T> constexpr bool has_sqrt<T, decltype(void(x::sqrt(T())))> = true;
static_assert(has_sqrt<bfloat16> && !has_sqrt<float> && !has_sqrt<sycl::float2>);
static_assert(sycl::known_identity_v<sycl::maximum<>, bfloat16> == -INFINITY);

#define FUNCTIONS(F)                                                                                                   \
  F(ceil) F(cos) F(exp) F(exp10) F(exp2) F(fabs) F(floor) F(log) F(log10) F(log2) F(rint) F(rsqrt) F(sin) F(sqrt)      \
  F(tanh) F(trunc)

// Each function of every value is within one step of the host's result in double.
void every_value(sycl::queue &q) {
  constexpr std::size_t values = 65536, functions = 16;
  const shared<bfloat16> results(q, values * functions);
  q.parallel_for(values, [all = results.get()](std::size_t i) {
     bfloat16 *out = all + i * functions;
#define ON_DEVICE(f) *out++ = x::f(sycl::bit_cast<bfloat16>(std::uint16_t(i)));
     FUNCTIONS(ON_DEVICE)
   }).wait();
  const auto agrees = [](bfloat16 got, bfloat16 want) {
    const int steps = sycl::bit_cast<std::uint16_t>(got) - sycl::bit_cast<std::uint16_t>(want);
    return x::isnan(want) ? x::isnan(got) : std::abs(steps) <= 1;
  };
  const bfloat16 *got = results.get();
  for (std::size_t i = 0; i < values; ++i) {
#define ON_HOST(f) CHECK(agrees(*got++, sycl::f(double(sycl::bit_cast<bfloat16>(std::uint16_t(i))))));
    FUNCTIONS(ON_HOST)
  }
}

template <class To, rounding_mode Mode, class From> To converted(From value) {
  return sycl::vec<From, 2>(value).template convert<To, Mode>()[1];
}

// `one` keeps the compiler from working these out.
void examples(int *failed, float one) {
  const bfloat16 nan = NAN * one, tiny = 0x1p-100f * one;
  // 17 * 17 is halfway between 288 and 290, and 7 * 37 between 258 and 260.
  const bfloat16 a = 17 * one, b = 7 * one, c = 37;
  EXPECT(x::fma(a, a, tiny) == 290 && x::fma(a, a, 0) == 288 && x::fma(-a, a, -tiny) == -290);
  EXPECT(x::fma(b, c, -tiny) == 258 && x::fma(b, c, 0) == 260 && x::fma(a, a, -288) == 1);
  EXPECT(x::fmax(nan, a) == a && x::fmin(a, nan) == a && x::fmin(a, b) == b && x::isnan(x::fmax(nan, nan)));

  const sycl::vec<bfloat16, 4> v(4 * one, 9, nan, -2.5f);
  const sycl::marray<bfloat16, 3> m(4 * one, nan, 2);
  EXPECT(x::sqrt(v.lo())[1] == 3 && x::fmax(v, b)[2] == 7 && x::fma(v.lo(), v.odd(), v.hi())[1] == -25);
  EXPECT(x::isnan(v)[2] == -1 && x::isnan(v)[0] == 0 && x::isnan(m)[1] == true && x::fma(m, m, m)[2] == 6);
  EXPECT((v * v + 1)[1] == 82 && (-v)[3] == 2.5f && (v < 5)[0] == -1 && (m / 2)[0] == 2);

  EXPECT(converted<int, rounding_mode::rtn>(v[3]) == -3 && converted<int, rounding_mode::automatic>(-v[3] + 1) == 4);
  EXPECT(converted<bfloat16, rounding_mode::rtz>(259.5f * one) == 258);
  EXPECT(converted<bfloat16, rounding_mode::rtp>(int(257 * one)) == 258);
  EXPECT(converted<bfloat16, rounding_mode::rte>(257.0 * one + 1e-9) == 258);
  EXPECT(converted<bfloat16, rounding_mode::rtn>(sycl::half(-257 * one)) == -258);
  EXPECT(converted<sycl::half, rounding_mode::rtz>(bfloat16(1e6f * one)) == 65504);

  EXPECT(sycl::fabs(x::native::exp2(sycl::half2(3 * one))[1] - 8.f) < .01f && x::exp2(sycl::half(one)) > 1.99f);
  EXPECT(sycl::fabs(x::native::tanh(one) - .76159f) < 1e-3f && x::tanh(sycl::marray<sycl::half, 2>(20 * one))[1] == 1);

  const int ones = -int(one);
  EXPECT(dot_acc(ones, ones, 1) == 5 && dot_acc(ones, 0x01020380u, 0) == -134 && dot_acc(~0u, 0x80, 1) == -32639);
  EXPECT(dot_acc(unsigned(ones), ~0u, INT_MAX) == INT_MIN + 4 * 255 * 255 - 1);
  const sycl::vec<std::int8_t, 4> s(ones, 2, -3, 4);
  const sycl::vec<std::uint8_t, 4> u(200, 1, 2, 3);
  EXPECT(dot_acc(s, s, 1) == 31 && dot_acc(s, u, 0) == -192 && dot_acc(u, s, 2) == -190 && dot_acc(u, u, 0) == 40014);
}

// The hints change no result, even at the end of an allocation.
void caches(sycl::queue &q, int *failed) {
  const shared<sycl::float4> data(q, 64, sycl::float4(1, 2, 3, 4));
  sycl::buffer<int, 2> table({8, 8});
  q.submit([&](sycl::handler &h) {
     const sycl::accessor cells(table, h);
     h.parallel_for(sycl::nd_range<1>(64, 32), [=, p = data.get()](sycl::nd_item<1> item) {
       const std::size_t i = item.get_global_id(0);
       x::prefetch(p + i);
       x::prefetch(static_cast<void *>(p), 100, x::properties{x::prefetch_hint_L2_nt});
       x::prefetch(sycl::global_ptr<sycl::float4>(p), x::properties{x::prefetch_hint_L4});
       x::prefetch(cells, {i / 8, 0}, 8);
       x::joint_prefetch(item.get_group(), p, 64, x::properties{x::prefetch_hint_L1});
       x::joint_prefetch(item.get_sub_group(), cells, {7, 7});
       EXPECT(x::cuda::ldg(p + i)[2] == 3);
     });
   }).wait();
}

int main() {
  sycl::queue q;
  every_value(q);
  const verdict kernels(q);
  int *failed = kernels.get();
  examples(failed, 1);
  q.single_task([failed, one = 1.f] { examples(failed, one); });
  caches(q, failed);
}
