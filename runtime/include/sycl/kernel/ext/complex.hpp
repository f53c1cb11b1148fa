// oneAPI's `complex`, of `half`, `float` or `double`. It is laid out as `std::complex` is, and computes through that.
#pragma once
#include <sycl/kernel/math/mixed.hpp>
#include <sycl/kernel/stream.hpp>
#include <sycl/kernel/types/marray.hpp>

#include <complex>

namespace sycl {
namespace ext::oneapi::experimental {
template <class T> class complex;
}

namespace detail {

template <class T> inline constexpr bool is_complex<ext::oneapi::experimental::complex<T>> = true;

// The standard type in which a `complex<T>` computes.
template <class T> using wide_complex = std::complex<std::conditional_t<std::is_same_v<T, half>, float, T>>;

// The real type that a number stands for. An integer counts as an `Integer`.
template <class T, class Integer = double>
using as_real = std::enable_if_t<is_real<T> || std::is_integral_v<T>, std::conditional_t<is_real<T>, T, Integer>>;
template <class T, class U, class A = as_real<T, half>, class B = as_real<U, half>>
using wider_real = std::conditional_t<(sizeof(A) < sizeof(B)), B, A>;

} // namespace detail

namespace ext::oneapi::experimental {

template <class T> class complex {
  static_assert(sycl::detail::is_real<T>, "the parts of a complex number are half, float or double");
  using wide = sycl::detail::wide_complex<T>;
  using wide_part = typename wide::value_type;

public:
  using value_type = T;

  constexpr complex(T re = T(), T im = T()) : real_(re), imag_(im) {}
  template <class X>
  constexpr complex(const complex<X> &z) : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}
  template <class X>
  constexpr complex(const std::complex<X> &z) : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}
  template <class X> constexpr operator std::complex<X>() const {
    return {static_cast<X>(real_), static_cast<X>(imag_)};
  }

  constexpr T real() const { return real_; }
  constexpr T imag() const { return imag_; }
  constexpr void real(T value) { real_ = value; }
  constexpr void imag(T value) { imag_ = value; }

  constexpr complex &operator=(T x) { return *this = complex(x); }

#define __ATTRCC_ARITHMETIC(OP)                                                                                        \
  friend complex operator OP(const complex &z, const complex &w) { return z.widened() OP w.widened(); }                \
  friend complex operator OP(const complex &z, T y) { return z.widened() OP static_cast<wide_part>(y); }               \
  friend complex operator OP(T x, const complex &w) { return static_cast<wide_part>(x) OP w.widened(); }               \
  friend complex &operator OP##=(complex &z, T y) { return z = z OP y; }                                               \
  template <class X> friend complex &operator OP##=(complex &z, const complex<X> &w) { return z = z OP complex(w); }
  __ATTRCC_ARITHMETIC(+)
  __ATTRCC_ARITHMETIC(-)
  __ATTRCC_ARITHMETIC(*)
  __ATTRCC_ARITHMETIC(/)
#undef __ATTRCC_ARITHMETIC

  friend constexpr complex operator+(const complex &z) { return z; }
  friend constexpr complex operator-(const complex &z) { return {-z.real_, -z.imag_}; }

  friend constexpr bool operator==(const complex &z, const complex &w) {
    return z.real_ == w.real_ && z.imag_ == w.imag_;
  }
  friend constexpr bool operator==(const complex &z, T y) { return z == complex(y); }
  friend constexpr bool operator==(T x, const complex &w) { return complex(x) == w; }
  friend constexpr bool operator!=(const complex &z, const complex &w) { return !(z == w); }
  friend constexpr bool operator!=(const complex &z, T y) { return !(z == y); }
  friend constexpr bool operator!=(T x, const complex &w) { return !(x == w); }

  template <class Char, class Traits>
  friend std::basic_istream<Char, Traits> &operator>>(std::basic_istream<Char, Traits> &in, complex &z) {
    if (wide read; in >> read) z = read;
    return in;
  }
  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits> &operator<<(std::basic_ostream<Char, Traits> &out, const complex &z) {
    return out << z.widened();
  }
  friend const stream &operator<<(const stream &out, const complex &z) {
    return out << '(' << z.real_ << ',' << z.imag_ << ')';
  }

private:
  constexpr wide widened() const { return *this; }

  T real_, imag_;
};

template <class T> constexpr T real(const complex<T> &z) { return z.real(); }
template <class T> constexpr T imag(const complex<T> &z) { return z.imag(); }
template <class T> constexpr complex<T> conj(const complex<T> &z) { return {z.real(), -z.imag()}; }

// The form of a function that works on each element of an `marray`.
#define __ATTRCC_ELEMENTWISE(NAME, RESULT)                                                                             \
  template <class T, std::size_t N> marray<RESULT, N> NAME(const marray<complex<T>, N> &z) {                           \
    marray<RESULT, N> result;                                                                                          \
    for (std::size_t i = 0; i < N; ++i) result[i] = experimental::NAME(z[i]);                                          \
    return result;                                                                                                     \
  }
#define __ATTRCC_FUNCTION(NAME, RESULT)                                                                                \
  template <class T> RESULT NAME(const complex<T> &z) {                                                                \
    const sycl::detail::wide_complex<T> wide = z;                                                                      \
    return std::NAME(wide);                                                                                            \
  }                                                                                                                    \
  __ATTRCC_ELEMENTWISE(NAME, RESULT)
__ATTRCC_ELEMENTWISE(real, T)
__ATTRCC_ELEMENTWISE(imag, T)
__ATTRCC_ELEMENTWISE(conj, complex<T>)
__ATTRCC_FUNCTION(abs, T)
__ATTRCC_FUNCTION(arg, T)
__ATTRCC_FUNCTION(acos, complex<T>)
__ATTRCC_FUNCTION(acosh, complex<T>)
__ATTRCC_FUNCTION(asin, complex<T>)
__ATTRCC_FUNCTION(asinh, complex<T>)
__ATTRCC_FUNCTION(atan, complex<T>)
__ATTRCC_FUNCTION(atanh, complex<T>)
__ATTRCC_FUNCTION(cos, complex<T>)
__ATTRCC_FUNCTION(cosh, complex<T>)
__ATTRCC_FUNCTION(exp, complex<T>)
__ATTRCC_FUNCTION(log, complex<T>)
__ATTRCC_FUNCTION(log10, complex<T>)
__ATTRCC_FUNCTION(proj, complex<T>)
__ATTRCC_FUNCTION(sin, complex<T>)
__ATTRCC_FUNCTION(sinh, complex<T>)
__ATTRCC_FUNCTION(sqrt, complex<T>)
__ATTRCC_FUNCTION(tan, complex<T>)
__ATTRCC_FUNCTION(tanh, complex<T>)

template <class T> T norm(const complex<T> &z) {
  const auto x = z.real() * 1.f, y = z.imag() * 1.f;
  return sycl::isinf(x) || sycl::isinf(y) ? std::numeric_limits<T>::infinity() : static_cast<T>(x * x + y * y);
}
__ATTRCC_ELEMENTWISE(norm, T)
#undef __ATTRCC_FUNCTION
#undef __ATTRCC_ELEMENTWISE

// A real argument has a positive zero for its imaginary part.
#define __ATTRCC_OF_REAL(NAME, RESULT)                                                                                 \
  template <class X, class T = sycl::detail::as_real<X>> constexpr RESULT NAME(X x) {                                  \
    return experimental::NAME(complex<T>(static_cast<T>(x)));                                                          \
  }
__ATTRCC_OF_REAL(real, T)
__ATTRCC_OF_REAL(imag, T)
__ATTRCC_OF_REAL(arg, T)
__ATTRCC_OF_REAL(norm, T)
__ATTRCC_OF_REAL(conj, complex<T>)
__ATTRCC_OF_REAL(proj, complex<T>)
#undef __ATTRCC_OF_REAL

template <class T, std::size_t N, __ATTRCC_IF(sycl::detail::is_real<T>)>
marray<complex<T>, N> proj(const marray<T, N> &x) {
  marray<complex<T>, N> result;
  for (std::size_t i = 0; i < N; ++i) result[i] = experimental::proj(x[i]);
  return result;
}

template <class T, __ATTRCC_IF(sycl::detail::is_real<T>)> complex<T> polar(const T &rho, const T &theta = T()) {
  const auto size = rho * 1.f, angle = theta * 1.f;
  if (angle == 0 && size > 0) return {rho, theta};
  return {static_cast<T>(size * sycl::cos(angle)), static_cast<T>(size * sycl::sin(angle))};
}

template <class T, class U, class R = sycl::detail::wider_real<T, U>>
complex<R> pow(const complex<T> &base, const complex<U> &exponent) {
  const sycl::detail::wide_complex<R> wide_base = base, wide_exponent = exponent;
  // The host's library gives NaN for zero to the power of zero, and a device's gives 1.
  return exponent == U() ? complex<R>(1) : complex<R>(std::pow(wide_base, wide_exponent));
}
template <class T, class U, class R = sycl::detail::wider_real<T, U>>
complex<R> pow(const complex<T> &base, const U &exponent) {
  return experimental::pow(base, complex<R>(static_cast<R>(exponent)));
}
template <class T, class U, class R = sycl::detail::wider_real<T, U>>
complex<R> pow(const T &base, const complex<U> &exponent) {
  return experimental::pow(complex<R>(static_cast<R>(base)), exponent);
}

// The form of a function where one argument is an `marray`, and the other is as long or is one value for all elements.
#define __ATTRCC_ELEMENTWISE(NAME)                                                                                     \
  template <class X, class Y, class Shape = typename sycl::detail::longest<X, Y>::type,                                \
            std::size_t N = sycl::detail::size_of<Shape>,                                                              \
            __ATTRCC_IF(N != 0 && !sycl::detail::is_vec<Shape> && sycl::detail::size_of<X> % N == 0 &&                 \
                        sycl::detail::size_of<Y> % N == 0),                                                            \
            class R = decltype(experimental::NAME(sycl::detail::element_t<X>(), sycl::detail::element_t<Y>()))>        \
  marray<R, N> NAME(const X &x, const Y &y) {                                                                          \
    marray<R, N> result;                                                                                               \
    for (int i = 0; i < sycl::detail::size_of<Shape>; ++i)                                                             \
      result[i] = experimental::NAME(sycl::detail::math::at(x, i), sycl::detail::math::at(y, i));                      \
    return result;                                                                                                     \
  }
__ATTRCC_ELEMENTWISE(polar)
__ATTRCC_ELEMENTWISE(pow)
#undef __ATTRCC_ELEMENTWISE

template <class T, std::size_t N> marray<complex<T>, N> polar(const marray<T, N> &rho) {
  return experimental::polar(rho, T());
}

} // namespace ext::oneapi::experimental
} // namespace sycl
