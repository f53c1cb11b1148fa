// The built-in functions: their error on random arguments, against long double, and their exact cases.
#include "shared.hpp"

#include <climits>
#include <cmath>
#include <random>

using wide = long double;
const wide pi = 3.14159265358979323846264338327950288L;

// A name, the most error in ulp that OpenCL allows, the arguments' bounds, the call, and the reference.
#define FUNCTIONS(F)                                                                                                   \
  F(acospi, 5, -1, 1, acospi(x), acosl(x) / pi)                                                                        \
  F(atan2pi, 6, -9, 9, atan2pi(x, y), atan2l(x, y) / pi)                                                               \
  F(cbrt, 2, -1e6, 1e6, cbrt(x), cbrtl(x))                                                                             \
  F(cos, 4, -1e5, 1e5, cos(x), cosl(x))                                                                                \
  F(cospi, 4, -99, 99, cospi(x), sinl((0.5L - fabsl(remainderl(x, 2))) * pi))                                          \
  F(erf, 16, -3, 3, erf(x), erfl(x))                                                                                   \
  F(exp, 3, -80, 80, exp(x), expl(x))                                                                                  \
  F(exp10, 3, -30, 30, exp10(x), powl(10, x))                                                                          \
  F(fmod, 0, -1e4, 1e4, fmod(x, y), fmodl(x, y))                                                                       \
  F(hypot, 4, -1e9, 1e9, hypot(x, y), hypotl(x, y))                                                                    \
  F(log, 3, 0, 1e3, log(x), logl(x))                                                                                   \
  F(pown, 16, -9, 9, pown(x, -7), powl(x, -7))                                                                         \
  F(pown, 16, -1.000004, -0.999996, pown(x, (1 << 24) + 127), powl(x, (1 << 24) + 127))                                \
  F(pown, 16, 0.9999995, 1.0000005, pown(x, -99999998), powl(x, -99999998))                                            \
  F(powr, 16, 0, 20, powr(x, y), powl(x, y))                                                                           \
  F(rootn, 16, -1e37, 1e37, rootn(x, 3), cbrtl(x))                                                                     \
  F(rsqrt, 2, 0, 1e6, rsqrt(x), 1 / sqrtl(x))                                                                          \
  F(sinpi, 4, -99, 99, sinpi(x), sinl((x - rintl(x)) * pi) * (fmodl(rintl(x), 2) ? -1 : 1))                            \
  F(tanh, 5, -9, 9, tanh(x), tanhl(x))                                                                                 \
  F(tanpi, 6, -0.45, 0.45, tanpi(x), tanl(x * pi))

template <class T> void accuracy(sycl::queue &q) {
  constexpr int samples = 1000;
#define COUNT(...) +1
  constexpr int size = samples * (0 FUNCTIONS(COUNT));
  shared<T> memory(q, 3 * size);
  T *xs = memory.get(), *ys = xs + size, *results = ys + size;
  std::mt19937 random(1);
  int at = 0;
#define DRAW(NAME, ULP, LOW, HIGH, ...)                                                                                \
  for (int i = 0; i < samples; ++i, ++at)                                                                              \
    for (T *to : {xs, ys}) to[at] = T(std::uniform_real_distribution<double>(LOW, HIGH)(random));
  FUNCTIONS(DRAW)

  q.parallel_for(sycl::range<1>(samples), [=](std::size_t i) {
#define CALL(NAME, ULP, LOW, HIGH, EXPRESSION, ...)                                                                    \
  {                                                                                                                    \
    [[maybe_unused]] const T x = xs[i], y = ys[i];                                                                     \
    results[i] = sycl::EXPRESSION;                                                                                     \
    i += samples;                                                                                                      \
  }
     FUNCTIONS(CALL)
   }).wait();

  // valgrind computes `long double` in 64 bits, which makes it no reference for `double`.
  const volatile wide one = 1;
  if (one + std::numeric_limits<T>::epsilon() / 4 == one) return (void)std::fputs("skipped: no wider type\n", stderr);

  at = 0;
#define COMPARE(NAME, ULP, LOW, HIGH, EXPRESSION, REFERENCE)                                                           \
  for (int i = 0; i < samples; ++i, ++at) {                                                                            \
    [[maybe_unused]] const wide x = xs[at], y = ys[at], exact = REFERENCE;                                             \
    const wide ulp = ldexpl(std::numeric_limits<T>::epsilon(), ilogbl(exact));                                         \
    if (!(fabsl(results[at] - exact) <= ULP * ulp)) check_failed(__FILE__, __LINE__, #NAME);                           \
  }
  FUNCTIONS(COMPARE)
}

void exact_cases(int one, int *failed) {
  using namespace sycl;
  const float x = float(one);
  EXPECT(sqrt(4.0 * one) == 2 && fabs(-x) == 1 && pow(x * 2, 3) == 8 && floor(half(2.5f * x)) == 2);
  EXPECT(signbit(sinpi(-3 * x)) && !signbit(cospi(1.5f * x)) && isnan(powr(-x, 2.f)) && isnan(rootn(-x, 2)));
  EXPECT(all(fmax(float3(0, x, 5), 2) == float3(2, 2, 5)) && all(isless(double2(0, 2), double2(x)) == long2(-1, 0)));
  EXPECT(all(ldexp(mfloat2(x, 3), mint2(4, -1)) == mfloat2(16, 1.5f)) && ilogb(half(8 * x)) == 3);
  EXPECT(nextafter(half(x), half(2)) == 1.f + 0x1p-10f && !isnormal(half(1e-6f * x)) && isnan(sycl::nan(0u)));

  float whole = 0;
  int number = 0;
  int2 numbers{};
  EXPECT(fract(-0.25f * x, &whole) == 0.75f && whole == -1 && fract(-1e-20f * x, &whole) < 1);
  EXPECT(sycl::modf(-2.5f * x, &whole) == -0.5f && whole == -2);
  EXPECT(sycl::remquo(-1003 * x, 10.f, private_ptr<int>(&number)) == -3 && number == -100);
  EXPECT(all(frexp(float2(8 * x, 0.75f), &numbers) == float2(0.5f, 0.75f)) && all(numbers == int2(4, 0)));

  EXPECT(clamp(7 * one, 0, 5) == 5 && all(min(uint2(1, 9), 4) == uint2(1, 4)) && mix(2.f, 4.f, x / 4) == 2.5f);
  // The specification's formula rounds each step to the arguments' type.
  EXPECT(smoothstep(half(0.39915f), half(0.71304f), half(0.45679f * x)) == half(0.0888671875f));
  EXPECT(smoothstep(0.f, 2.f, x) == 0.5f && step(2.f, x) == 0 && sign(-3 * x) == -1);
  EXPECT(all(step<float2>(2, float2(x, 3)) == float2(0, 1)) &&
         all(smoothstep(0.f, 2.f, float2(x, 3)) == float2(0.5f, 1)));
  EXPECT(sycl::ldexp(std::cref(x), 2) == 4 && sycl::sincos<float *>(x - 1, &whole) == 0 && whole == 1);
  EXPECT(pown(-x, INT_MAX) == -1 && pown(-x, INT_MIN) == 1 && pown(-3 * x, INT_MAX) == -INFINITY);
  EXPECT(pown(3 * x, INT_MIN + 1) == 0 && pown(-0.f * x, INT_MIN + 1) == -INFINITY && pown(NAN * x, 0) == 1);
  EXPECT(add_sat(std::int8_t(100 * one), std::int8_t(100)) == 127 && sub_sat(unsigned(one), 2u) == 0);
  EXPECT(mad_sat(LONG_MAX * one, -2L, 5L) == LONG_MIN && mul_hi(ULONG_MAX * one, 4UL) == 3);
  EXPECT(hadd(INT_MAX * one, INT_MAX) == INT_MAX && rhadd(-3 * one, 0) == -1 && abs_diff(-5 * one, 7) == 12);
  EXPECT(clz(short(one)) == 15 && ctz(one - 1) == 32 && popcount(std::int8_t(-one)) == 8);
  EXPECT(rotate(std::uint8_t(0x81 * one), std::uint8_t(9)) == 3 &&
         upsample(std::int8_t(-one), std::uint8_t(2)) == -254);
  EXPECT(all(select(int2(1, 2), int2(3, 4), int2(one, -1)) == int2(1, 4)) && bitselect(x, -1.f, -0.f) == -1);

  EXPECT(dot(float3(x, 2, 3), float3(4, 5, 6)) == 32 && distance(double2(x, 1), double2(4, 5)) == 5);
  EXPECT(all(cross(float3(x, 0, 0), float3(0, 1, 0)) == float3(0, 0, 1)) && all(normalize(float2(x - 1)) == 0));
  EXPECT(fabs(native::exp(x) - 2.7182818f) < 1e-3f && fabs(half_precision::log(8 * x) - 2.0794415f) < 1e-3f);
}

int main(int argc, char **) {
  sycl::queue q;
  accuracy<float>(q);
  accuracy<double>(q);

  verdict result(q);
  int *failed = result.get();
  exact_cases(argc, failed);
  q.single_task([=] { exact_cases(argc, failed); });
}
