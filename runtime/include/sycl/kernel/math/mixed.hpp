// The built-in functions whose arguments or results differ in element type, or that also write through a pointer.
#pragma once
#include <attrcc/generated/functions.hpp>

namespace sycl {
namespace detail::math {

// Element `index` of a vector, or else the scalar itself.
template <class T> decltype(auto) at(T &x, int index) {
  if constexpr (is_vector<std::remove_const_t<T>>) return x[index];
  else return x;
}
template <class T> inline constexpr int count = is_vector<T> ? size_of<T> : 1;

// The result of a function of floating-point values.
template <class... Args>
using real_t = std::enable_if_t<real<element_t<common_t<Args...>>>, common_t<Args...>>;
template <class... Args> using real_vector = std::enable_if_t<is_vector<real_t<Args...>>, real_t<Args...>>;

template <class Pointer, class T> inline constexpr bool points_to = std::is_same_v<Pointer, T *>;
template <class T, addrspace Space, access::decorated Decorated>
inline constexpr bool points_to<multi_ptr<T, Space, Decorated>, T> = Space != addrspace::constant_space;

template <class T> auto widened(T x) { return x * 1.f; }

template <class Bits>
using real_of_size = std::conditional_t<sizeof(Bits) == 2, half, std::conditional_t<sizeof(Bits) == 4, float, double>>;

} // namespace detail::math

#define __ATTRCC_EACH_REAL(DEFINE, ...) DEFINE(float, __VA_ARGS__) DEFINE(double, __VA_ARGS__) DEFINE(half, __VA_ARGS__)

// A function of a real and an integer, or of a vector of reals and one integer or a vector of them.
#define __ATTRCC_SCALAR(T, NAME)                                                                                       \
  template <class = void> T NAME(T x, int n) { return detail::math::NAME(detail::math::widened(x), n); }
#define __ATTRCC_WITH_INTEGER(NAME)                                                                                    \
  __ATTRCC_EACH_REAL(__ATTRCC_SCALAR, NAME)                                                                            \
  template <class X, class N, class R = detail::math::real_vector<X>, class Ints = detail::with_element<R, int>,       \
            __ATTRCC_IF(detail::fits<Ints, N>)>                                                                        \
  R NAME(const X &x, const N &n) {                                                                                     \
    R result{};                                                                                                        \
    for (int i = 0; i < detail::size_of<R>; ++i) result[i] = sycl::NAME(x[i], detail::element_at<Ints>(n, i));         \
    return result;                                                                                                     \
  }
__ATTRCC_WITH_INTEGER(ldexp)
__ATTRCC_WITH_INTEGER(pown)
__ATTRCC_WITH_INTEGER(rootn)
#undef __ATTRCC_WITH_INTEGER
#undef __ATTRCC_SCALAR

namespace detail::math {

template <class T> T sincos(T x, T &cosine) {
  cosine = sycl::cos(x);
  return sycl::sin(x);
}
template <class T> T modf(T x, T &whole) {
  whole = sycl::trunc(x);
  return sycl::copysign(sycl::isinf(x) ? T(0) : x - whole, x);
}
template <class T> T fract(T x, T &whole) {
  whole = sycl::floor(x);
  if (x == 0 || sycl::isinf(x)) return sycl::copysign(T(0), x);
  const T rest = x - whole;
  return rest == 1 ? 1 - std::numeric_limits<T>::epsilon() / 2 : rest;
}
template <class T> T split(T x, int &exponent) {
  const T mantissa = math::frexp(math::widened(x), &exponent);
  if (!sycl::isfinite(x)) exponent = 0;
  return mantissa;
}
template <class T> T lgamma_r(T x, int &sign) {
  sign = math::gamma_sign(math::widened(x));
  return sycl::lgamma(x);
}

} // namespace detail::math

// A function with a second result, of the element type SECOND, where `T` is the argument's.
#define __ATTRCC_SCALAR(REAL, NAME, SECOND, FUNCTION)                                                                  \
  template <class Ptr, class T = REAL, __ATTRCC_IF(detail::math::points_to<Ptr, SECOND>)> T NAME(REAL x, Ptr pointer) {\
    return detail::math::FUNCTION(x, *pointer);                                                                        \
  }
#define __ATTRCC_WITH_SECOND(NAME, SECOND, FUNCTION)                                                                   \
  __ATTRCC_EACH_REAL(__ATTRCC_SCALAR, NAME, SECOND, FUNCTION)                                                          \
  template <class X, class Ptr, class R = detail::math::real_vector<X>, class T = detail::element_t<R>,                \
            __ATTRCC_IF(detail::math::points_to<Ptr, detail::with_element<R, SECOND>>)>                                \
  R NAME(const X &x, Ptr pointer) {                                                                                    \
    R firsts{};                                                                                                        \
    detail::with_element<R, SECOND> seconds{};                                                                         \
    for (int i = 0; i < detail::size_of<R>; ++i) firsts[i] = detail::math::FUNCTION<T>(x[i], seconds[i]);              \
    *pointer = seconds;                                                                                                \
    return firsts;                                                                                                     \
  }
__ATTRCC_WITH_SECOND(sincos, T, sincos)
__ATTRCC_WITH_SECOND(modf, T, modf)
__ATTRCC_WITH_SECOND(fract, T, fract)
__ATTRCC_WITH_SECOND(frexp, int, split)
__ATTRCC_WITH_SECOND(lgamma_r, int, lgamma_r)
#undef __ATTRCC_WITH_SECOND
#undef __ATTRCC_SCALAR

#define __ATTRCC_SCALAR(T, ...)                                                                                        \
  template <class Ptr, __ATTRCC_IF(detail::math::points_to<Ptr, int>)> T remquo(T x, T y, Ptr quo) {                   \
    *quo = detail::math::low_quotient(detail::math::widened(x), detail::math::widened(y));                             \
    return sycl::remainder(x, y);                                                                                      \
  }                                                                                                                    \
  template <class = void> T nan(detail::unsigned_bits<sizeof(T)>) { return detail::math::not_a_number<T>(); }
__ATTRCC_EACH_REAL(__ATTRCC_SCALAR, )
#undef __ATTRCC_SCALAR
#undef __ATTRCC_EACH_REAL

template <class X, class Y, class Ptr, class R = detail::math::real_vector<X, Y>,
          __ATTRCC_IF(detail::math::points_to<Ptr, detail::with_element<R, int>>)>
R remquo(const X &x, const Y &y, Ptr quo) {
  R result{};
  detail::with_element<R, int> quotients{};
  for (int i = 0; i < detail::size_of<R>; ++i)
    result[i] = sycl::remquo(detail::element_at<R>(x, i), detail::element_at<R>(y, i), &quotients[i]);
  *quo = quotients;
  return result;
}

// Among scalars this takes `unsigned long long`, which is none of the three above.
template <class X, class Code = detail::element_t<X>,
          __ATTRCC_IF(std::is_unsigned_v<Code> && detail::math::integer<Code> && sizeof(Code) > 1)>
auto nan(const X &) {
  using T = detail::math::real_of_size<Code>;
  return detail::with_element<X, T>(detail::math::not_a_number<T>());
}

// For calls with scalar edges that name the vector's type, which the specification has as the first template parameter.
template <class X, class R = detail::math::real_vector<X>>
R step(detail::element_t<X> edge, const detail::non_deduced<X> &x) {
  return sycl::step<R, X>(R(edge), x);
}
template <class X, class R = detail::math::real_vector<X>>
R smoothstep(detail::element_t<X> edge0, detail::element_t<X> edge1, const detail::non_deduced<X> &x) {
  return sycl::smoothstep<R, R, X>(R(edge0), R(edge1), x);
}

template <class Hi, class Lo, class T = detail::element_t<Hi>, __ATTRCC_IF(detail::math::integer<T> && sizeof(T) <= 4),
          __ATTRCC_IF(std::is_same_v<detail::value_t<Lo>, detail::with_element<Hi, detail::unsigned_bits<sizeof(T)>>>)>
auto upsample(const Hi &hi, const Lo &lo) {
  namespace math = detail::math;
  using bits = detail::unsigned_bits<2 * sizeof(T)>;
  using wide = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<bits>, bits>;
  detail::with_element<Hi, wide> result{};
  for (int i = 0; i < math::count<Hi>; ++i)
    math::at(result, i) = static_cast<wide>(bits{math::bits_of(math::at(hi, i))} << math::width<T> | math::at(lo, i));
  return result;
}

namespace detail::math {

// How many elements are true or have their top bit set.
template <class X> int count_set(const X &x) {
  int set = 0;
  for (int i = 0; i < count<X>; ++i)
    if constexpr (std::is_same_v<element_t<X>, bool>) set += math::at(x, i);
    else set += math::top_bit(math::at(x, i));
  return set;
}

template <class X>
using verdict = std::enable_if_t<std::is_integral_v<element_t<X>>, std::conditional_t<is_vec<X>, int, bool>>;

} // namespace detail::math

template <class X> detail::math::verdict<X> any(const X &x) { return detail::math::count_set(x) != 0; }
template <class X> detail::math::verdict<X> all(const X &x) {
  return detail::math::count_set(x) == detail::math::count<X>;
}

template <class T, __ATTRCC_IF(detail::math::number<T>)> T select(T a, T b, bool c) { return c ? b : a; }

template <class A, class B, class C, class R = detail::common_vector<A, B>,
          __ATTRCC_IF(detail::size_of<C> == detail::size_of<R> && std::is_integral_v<detail::element_t<C>>)>
R select(const A &a, const B &b, const C &c) {
  R result{};
  for (int i = 0; i < detail::size_of<R>; ++i)
    result[i] = detail::math::count_set(c[i]) ? detail::element_at<R>(b, i) : detail::element_at<R>(a, i);
  return result;
}

} // namespace sycl
