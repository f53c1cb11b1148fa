// The functions of `std::complex` in a kernel against the host's, on special values, beside the branch cuts and at the
// ends of the range; then oneAPI's `complex`, and complex numbers in reductions and group algorithms.
#include "shared.hpp"

#include <sycl/kernel/ext/complex.hpp>

#include <random>

namespace x = sycl::ext::oneapi::experimental;

#define FUNCTIONS(F)                                                                                                   \
  F(abs) F(arg) F(proj) F(sqrt) F(exp) F(log) F(log10) F(sin) F(cos) F(tan) F(sinh) F(cosh) F(tanh) F(asin) F(acos)    \
  F(atan) F(asinh) F(acosh) F(atanh)
#define NAME(f) #f,
constexpr const char *names[] = {FUNCTIONS(NAME)};
constexpr std::size_t function_count = std::size(names);

template <class C> void apply(C z, C *out) {
#define CALL(f) *out++ = std::f(z);
  FUNCTIONS(CALL)
}

// With a NaN or two infinities, the sign of a zero or an infinity is not always specified.
template <class T> bool agrees(T got, T want, bool signs) {
  using limits = std::numeric_limits<T>;
  if (std::isnan(got) || std::isnan(want)) return std::isnan(got) && std::isnan(want);
  if (signs && std::signbit(got) != std::signbit(want)) return false;
  got = std::abs(got), want = std::abs(want);
  if (std::isinf(got) || std::isinf(want)) return got == want;
  return std::abs(got - want) <= 16 * limits::epsilon() * std::max(want, limits::min());
}

template <class T> std::vector<std::complex<T>> arguments() {
  using limits = std::numeric_limits<T>;
  const T eps = limits::epsilon(), steep = std::log(limits::max());
  std::vector<T> parts = {0, limits::denorm_min(), limits::min(), eps * eps, eps / 2, T(1e-3), T(.5), T(.6), T(.8),
                          1 - eps, 1, 1 + eps, T(1.5707963267948966), 3, 25, steep + T(.25), steep + 40, 1 / eps,
                          4 / eps, limits::max() / 3, limits::max(), limits::infinity(), limits::quiet_NaN()};
  for (std::size_t i = parts.size(); i--;) parts.push_back(-parts[i]);
  std::vector<std::complex<T>> all;
  for (T re : parts)
    for (T im : parts) all.emplace_back(re, im);
  std::mt19937 random;
  std::uniform_real_distribution<T> uniform(-4, 4);
  for (int i = 0; i < 500; ++i) {
    all.push_back(std::polar(std::exp(3 * uniform(random)), uniform(random)));
    all.push_back(std::polar(1 + uniform(random) / 1000, uniform(random)));
  }
  return all;
}

template <class T> void functions(sycl::queue &q) {
  using C = std::complex<T>;
  const std::vector<C> all = arguments<T>();
  const shared<C> in(q, all.size()), out(q, all.size() * function_count);
  std::copy(all.begin(), all.end(), in.get());
  q.parallel_for(all.size(), [in = in.get(), out = out.get()](std::size_t i) {
     apply(in[i], out + i * function_count);
   }).wait();
  int wrong[function_count] = {};
  for (std::size_t i = 0; i < all.size(); ++i) {
    C want[function_count];
    apply(all[i], want);
    for (std::size_t f = 0; f < function_count; ++f) {
      const C got = out[i * function_count + f];
      const bool corner = std::isinf(all[i].real()) && std::isinf(all[i].imag());
      const bool signs = all[i] == all[i] && want[f] == want[f] && !(corner && want[f].real() * want[f].imag() == 0);
      if (agrees(got.real(), want[f].real(), signs) && agrees(got.imag(), want[f].imag(), signs)) continue;
      if (++wrong[f] <= 6)
        std::cerr << std::setprecision(17) << names[f] << all[i] << " is " << got << ", not " << want[f] << '\n';
    }
  }
  for (int count : wrong) CHECK(count == 0);
}

template <class T> void arithmetic(sycl::queue &q, int *failed) {
  using C = std::complex<T>;
  using limits = std::numeric_limits<T>;
  const T inf = limits::infinity(), big = limits::max(), tiny = limits::denorm_min(), nan = limits::quiet_NaN();
  q.single_task([=] {
    const auto near = [](C got, C want) { return abs(got - want) <= 16 * limits::epsilon() * abs(want); };
    EXPECT(near(C(big, big) / C(big, -big), {0, 1}) && near(C(3 * tiny, tiny) / C(tiny, 2 * tiny), {1, -1}));
    EXPECT(near(C(big, big) / C(4, 4), big / 4) && C(big, big) / C(inf, nan) == T(0));
    EXPECT(std::isinf(abs(C(inf, nan) / C(tiny, big))) && std::isinf(abs(C(1, 2) / C(0 * tiny, 0))));
    EXPECT(std::isinf(abs(C(inf, nan) * C(1, 2))) && std::isinf(abs(C(big, nan) * C(big, 0))));
    const C zero = 0 * tiny, i = zero + C(0, 1);
    EXPECT(pow(zero, C(2)) == zero && pow(zero, zero) == T(1) && std::isinf(abs(pow(zero, C(-1)))));
    EXPECT(near(pow(i, i), T(0.20787957635076191)) && near(pow(i, T(2)), -1) && near(pow(T(2), i * i), T(.5)));
    EXPECT(pow(i, 3) == -i && near(std::polar(T(2), arg(i)), T(2) * i) && norm(conj(i) + T(2)) == 5);
  });
}

template <class A, class B, class = void> constexpr bool has_less = false;
template <class A, class B> constexpr bool has_less<A, B, decltype(void(A() < B()))> = true;
static_assert(!has_less<sycl::marray<x::complex<float>, 2>, x::complex<float>> && has_less<sycl::mfloat2, float>);
static_assert(std::is_trivially_copyable_v<x::complex<sycl::half>> && sizeof(x::complex<sycl::half>) == 4);
static_assert(std::is_same_v<decltype(x::pow(x::complex<sycl::half>(), 1.f)), x::complex<float>>);
static_assert(std::is_same_v<decltype(x::pow(2, x::complex<float>())), x::complex<float>>);
static_assert(std::complex<double>(x::complex<float>(1, 2)) == std::complex<double>(1, 2) && x::imag(3) == 0);

template <class T> void extension(int *failed, T one) {
  using C = x::complex<T>;
  const auto near = [](C got, C want) { return abs(got - want) <= 8 * std::numeric_limits<T>::epsilon() * abs(want); };
  const C z(3 * one, 4), w(one / 2, -one / 4);
  EXPECT(z * w == C(2.5, 1.25) && near(z * w / w, z) && z + one == C(4, 4) && one - z == C(-2, -4) && -z != z);
  EXPECT(near(abs(z), T(5)) && norm(z) == 25 && conj(z) == C(3, -4) && real(z) == 3 && imag(z) == 4 && proj(z) == z);
  EXPECT(near(sqrt(z), {2, 1}) && near(exp(log(z)), z) && near(x::polar(abs(z), arg(z)), z) && near(pow(z, 2), z * z));
  EXPECT(near(tan(atan(w)), w) && near(acosh(cosh(w)), w) && near(x::arg(-one), T(3.141592653589793)));
  C sum = z;
  sum += x::complex<float>(1, 1), sum *= 2 * one, sum -= w, sum /= C(0, 1);
  EXPECT(sum == C(10.25, -7.5));
  const sycl::marray<C, 2> both(z, w);
  const sycl::marray<T, 2> sizes = x::abs(both);
  EXPECT((both * both + z)[1] == w * w + z && x::conj(both)[1] == conj(w) && (both != w)[0] && !(both != w)[1]);
  EXPECT(near(x::polar(sizes, x::arg(both))[1], w) && x::polar(sizes)[0] == sizes[0] && x::proj(sizes)[1] == sizes[1]);
  EXPECT(near(x::pow(both, 2 * one)[1], w * w) && near(x::pow(one, both)[0], one));
  EXPECT(near(x::pow(both, both)[1], pow(w, w)));
}

template <class C> void collectives(sycl::queue &q, int *failed) {
  const shared<C> sum(q, 1, C(7, 7));
  const auto total = sycl::reduction(sum.get(), sycl::plus<>(), sycl::property::reduction::initialize_to_identity());
  q.parallel_for(sycl::nd_range<1>(80, 40), total, [=](sycl::nd_item<1> item, auto &all) {
     const auto before = static_cast<typename C::value_type>(item.get_local_id(0));
     all += C(1, 2);
     EXPECT(sycl::exclusive_scan_over_group(item.get_group(), C(1, -1), sycl::plus<>()) == C(before, -before));
     EXPECT(sycl::reduce_over_group(item.get_group(), C(0, 1), sycl::multiplies<>()) == C(1));
   }).wait();
  CHECK(sum[0] == C(80, 160));
}

int main() {
  sycl::queue q;
  functions<float>(q);
  functions<double>(q);

  const verdict kernels(q);
  int *failed = kernels.get();
  extension(failed, 1.f);
  arithmetic<float>(q, failed);
  arithmetic<double>(q, failed);
  q.single_task([failed, one = 1.f] { extension<sycl::half>(failed, one), extension<double>(failed, one); });
  collectives<std::complex<double>>(q, failed);
  collectives<x::complex<float>>(q, failed);

  std::stringstream text;
  x::complex<sycl::half> read;
  text << x::complex<double>(1.5, -2);
  CHECK(text.str() == "(1.5,-2)" && text >> read && read == x::complex<sycl::half>(1.5, -2));
}
