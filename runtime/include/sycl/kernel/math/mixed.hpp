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

template <class Pointer> using target_t = std::remove_reference_t<decltype(*std::declval<Pointer &>())>;
template <class Pointer, class T> inline constexpr bool points_to = std::is_same_v<value_t<target_t<Pointer>>, T>;

template <class T> auto widened(T x) { return x * 1.f; }

template <class Bits>
using real_of_size = std::conditional_t<sizeof(Bits) == 2, half, std::conditional_t<sizeof(Bits) == 4, float, double>>;

} // namespace detail::math

// A function of a real and an integer, or of a vector of reals and one integer or a vector of them.
#define __ATTRCC_WITH_INTEGER(NAME)                                                                                    \
  template <class X, class N, class R = detail::math::real_t<X>, __ATTRCC_IF(detail::fits<detail::with_element<R, int>, N>)> \
  R NAME(const X &x, const N &n) {                                                                                     \
    namespace math = detail::math;                                                                                     \
    R result{};                                                                                                        \
    for (int i = 0; i < math::count<R>; ++i)                                                                           \
      math::at(result, i) = math::NAME(math::widened(math::at(x, i)), detail::element_at<detail::with_element<R, int>>(n, i)); \
    return result;                                                                                                     \
  }
__ATTRCC_WITH_INTEGER(ldexp)
__ATTRCC_WITH_INTEGER(pown)
__ATTRCC_WITH_INTEGER(rootn)
#undef __ATTRCC_WITH_INTEGER

// A function with a second result of the element type SECOND. The statements set `first` and `second` from `x`.
#define __ATTRCC_WITH_SECOND(NAME, SECOND, ...)                                                                        \
  template <class X, class Ptr, class R = detail::math::real_t<X>, class T = detail::element_t<R>,                     \
            __ATTRCC_IF(detail::math::points_to<Ptr, detail::with_element<R, SECOND>>)>                                \
  R NAME(const X &argument, Ptr pointer) {                                                                             \
    namespace math = detail::math;                                                                                     \
    R firsts{};                                                                                                        \
    detail::with_element<R, SECOND> seconds{};                                                                         \
    for (int i = 0; i < math::count<R>; ++i) {                                                                         \
      const T x = math::at(argument, i);                                                                               \
      T &first = math::at(firsts, i);                                                                                  \
      SECOND &second = math::at(seconds, i);                                                                           \
      __VA_ARGS__;                                                                                                     \
    }                                                                                                                  \
    *pointer = seconds;                                                                                                \
    return firsts;                                                                                                     \
  }
__ATTRCC_WITH_SECOND(sincos, T, first = sycl::sin(x); second = sycl::cos(x))
__ATTRCC_WITH_SECOND(modf, T, second = sycl::trunc(x); first = sycl::copysign(sycl::isinf(x) ? T(0) : x - second, x))
__ATTRCC_WITH_SECOND(fract, T, second = sycl::floor(x);
                     first = x == second ? sycl::copysign(T(0), sycl::isinf(x) || x == 0 ? x : T(1)) : x - second;
                     if (first == 1) first = 1 - std::numeric_limits<T>::epsilon() / 2)
__ATTRCC_WITH_SECOND(frexp, int, first = math::frexp(math::widened(x), &second); if (!sycl::isfinite(x)) second = 0)
__ATTRCC_WITH_SECOND(lgamma_r, int, first = sycl::lgamma(x); second = math::gamma_sign(math::widened(x)))
#undef __ATTRCC_WITH_SECOND

template <class X, class Y, class Ptr, class R = detail::math::real_t<X, Y>,
          __ATTRCC_IF(detail::math::points_to<Ptr, detail::with_element<R, int>>)>
R remquo(const X &x, const Y &y, Ptr quo) {
  namespace math = detail::math;
  detail::with_element<R, int> quotients{};
  for (int i = 0; i < math::count<R>; ++i)
    math::at(quotients, i) =
        math::low_quotient(math::widened(detail::element_at<R>(x, i)), math::widened(detail::element_at<R>(y, i)));
  *quo = quotients;
  return sycl::remainder(x, y);
}

template <class X, class Code = detail::element_t<X>,
          __ATTRCC_IF(std::is_unsigned_v<Code> && detail::math::integer<Code> && sizeof(Code) > 1)>
auto nan(const X &) {
  using T = detail::math::real_of_size<Code>;
  return detail::with_element<X, T>(detail::math::not_a_number<T>());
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

template <class X> using verdict = std::enable_if_t<std::is_integral_v<element_t<X>>, std::conditional_t<is_vec<X>, int, bool>>;

} // namespace detail::math

template <class X> detail::math::verdict<X> any(const X &x) { return detail::math::count_set(x) != 0; }
template <class X> detail::math::verdict<X> all(const X &x) { return detail::math::count_set(x) == detail::math::count<X>; }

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
