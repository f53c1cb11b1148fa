// The built-in functions, on one value, that are more than a line of specs/functions.toml.
#pragma once
#include <attrcc/generated/builtins.hpp>
#include <sycl/kernel/types/convert.hpp>
#include <sycl/kernel/types/vector_traits.hpp>

namespace sycl::detail::math {

// What the arguments of a generic built-in give: their common vector, or the one scalar type that they all have.
template <class Void, class... Args> struct common_argument {};
template <class T, class... Rest>
struct common_argument<std::enable_if_t<!is_vector<T> && (std::is_same_v<T, Rest> && ...)>, T, Rest...>
    : type_identity<T> {};
template <class... Args>
struct common_argument<std::void_t<common_vector<Args...>>, Args...> : type_identity<common_vector<Args...>> {};
template <class... Args> using common_t = typename common_argument<void, Args...>::type;

// The element types that a built-in takes.
template <class T> inline constexpr bool real = is_real<T>;
template <class T> inline constexpr bool single = std::is_same_v<T, float>;
template <class T> inline constexpr bool integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;
template <class T> inline constexpr bool integer32 = integer<T> && sizeof(T) == 4;
template <class T> inline constexpr bool number = real<T> || integer<T>;

template <class T> inline constexpr T pi = static_cast<T>(3.14159265358979323846);

// These take float or double.
#define __ATTRCC_FROM_C(NAME)                                                                                          \
  template <class T, class... More> T NAME(T x, More... more) {                                                        \
    if constexpr (single<T>) return __builtin_##NAME##f(x, more...);                                                   \
    else return __builtin_##NAME(x, more...);                                                                          \
  }
__ATTRCC_FROM_C(copysign)
__ATTRCC_FROM_C(cos)
__ATTRCC_FROM_C(fabs)
__ATTRCC_FROM_C(floor)
__ATTRCC_FROM_C(fmax)
__ATTRCC_FROM_C(fmin)
__ATTRCC_FROM_C(fmod)
__ATTRCC_FROM_C(frexp)
__ATTRCC_FROM_C(ldexp)
__ATTRCC_FROM_C(pow)
__ATTRCC_FROM_C(remainder)
__ATTRCC_FROM_C(rint)
__ATTRCC_FROM_C(sin)
__ATTRCC_FROM_C(sqrt)
__ATTRCC_FROM_C(trunc)
#undef __ATTRCC_FROM_C

template <class T> T not_a_number() { return std::numeric_limits<T>::quiet_NaN(); }

// sin(pi * x + quarters * pi / 2), with `x` reduced exactly.
template <class T> T sin_of_turns(T x, int quarters) {
  const T within = x - 2 * math::trunc(x / 2), steps = math::rint(2 * within);
  if (__builtin_isnan(within)) return within;
  const T angle = (within - steps / 2) * pi<T>;
  const int quadrant = static_cast<int>(steps) + quarters;
  const T value = quadrant & 1 ? math::cos(angle) : math::sin(angle);
  return quadrant & 2 ? -value : value;
}
template <class T> T sinpi(T x) {
  const T value = math::sin_of_turns(x, 0);
  return value == 0 ? math::copysign(T(0), x) : value;
}
template <class T> T cospi(T x) {
  const T value = math::sin_of_turns(x, 1);
  return value == 0 ? T(0) : value;
}

// A device rounds this as one operation, so -ffast-math must not merge it with the host's other arithmetic.
template <class T> [[gnu::noinline]] T host_rsqrt(T x) {
#pragma float_control(precise, on)
  return 1 / __builtin_elementwise_sqrt(x);
}
template <class T> T rsqrt(T x) {
  if (!__attrcc_on_device()) return math::host_rsqrt(x);
  if constexpr (single<T>) return __attrcc_rsqrt_f32(x);
  else return __attrcc_rsqrt_f64(x);
}

template <class T> T powr(T x, T y) {
  const bool undefined = !(x >= 0) || __builtin_isnan(y) || (y == 0 && (x == 0 || __builtin_isinf(x))) ||
                         (x == 1 && __builtin_isinf(y));
  return undefined && !__FINITE_MATH_ONLY__ ? not_a_number<T>() : math::pow(math::fabs(x), y);
}

template <class T> T pown(T x, int n) {
  if constexpr (!single<T>) return math::pow(x, static_cast<T>(n));
  // A `float` holds a long exponent only without its low bits. Such a power is 0 or infinite unless `x` is very near 1 or
  // -1, and there the rest of it is `1 + rest * step`. A branch would keep a loop from sharing the logarithm of `x`.
  constexpr int exact_in_float = 1 << 24;
  const int rest = n < -exact_in_float || n > exact_in_float ? n % 128 : 0;
  const T step = math::fabs(x) - 1, factor = 1 + static_cast<T>(rest) * (math::fabs(step) < T(1e-4f) ? step : 0);
  return math::pow(x, static_cast<T>(n - rest)) * (rest % 2 && __builtin_signbit(x) ? -factor : factor);
}

template <class T> T rootn(T x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return not_a_number<T>();
  const double size = __builtin_fabs(x), exponent = 1.0 / n;
  double root = __builtin_pow(size, exponent);
  // `1.0 / n` was rounded. Correct the root by the first-order term: root * (exact - rounded exponent) * log(size).
  if (!single<T> && root != 0 && __builtin_isfinite(root))
    root += root * (__builtin_fma(-exponent, n, 1) / n * __builtin_log(size));
  return static_cast<T>(n % 2 ? __builtin_copysign(root, x) : root);
}

template <class T> T maxmag(T x, T y) {
  return math::fabs(x) > math::fabs(y) ? x : math::fabs(y) > math::fabs(x) ? y : math::fmax(x, y);
}
template <class T> T minmag(T x, T y) {
  return math::fabs(x) < math::fabs(y) ? x : math::fabs(y) < math::fabs(x) ? y : math::fmin(x, y);
}

inline half nextafter(half x, half y) {
  if (x < y || x > y) return detail::neighbour(x, x < y);
  return x == y ? y : x + y;
}

// The low seven bits of the quotient that goes with `remainder`, and its sign. C's `remquo` promises only three.
template <class T> int low_quotient(T x, T y) {
  const T divisor = math::fabs(y), rest = math::fmod(math::fabs(x), 128 * divisor);
  if (__builtin_isnan(rest)) return 0;
  const int bits = static_cast<int>(math::rint(rest / divisor - math::remainder(rest, divisor) / divisor)) & 127;
  return (x < 0) == (y < 0) ? bits : -bits;
}

template <class T> int gamma_sign(T x) {
  const T below = math::floor(x);
  if (x == 0) return __builtin_signbit(x) ? -1 : 1;
  return x < 0 && x != below && below != 2 * math::floor(below / 2) ? -1 : 1;
}

// The product is exact in a double, and the sum near enough that it rounds to half as the exact one would.
inline half fma(half a, half b, half c) { return static_cast<double>(a) * b + c; }

// The functions below also take `half`. SYCL leaves `min` and `max` undefined for a NaN, so a GPU can use `fmin` and
// `fmax`, which are one instruction each.
template <class T> T max(T x, T y) {
  if constexpr (real<T>)
    if (__attrcc_on_device())
      if (__attrcc_on_gpu()) return math::fmax(x * 1.f, y * 1.f);
  return x < y ? y : x;
}
template <class T> T min(T x, T y) {
  if constexpr (real<T>)
    if (__attrcc_on_device())
      if (__attrcc_on_gpu()) return math::fmin(x * 1.f, y * 1.f);
  return y < x ? y : x;
}

template <class T> T clamp(T x, T low, T high) {
  if constexpr (real<T>) return math::fmin(math::fmax(x * 1.f, low * 1.f), high * 1.f);
  else return x < low ? low : high < x ? high : x;
}

template <class T> T abs(T x) {
  if constexpr (real<T>) return math::fabs(x * 1.f);
  else return static_cast<T>(x < 0 ? 0 - static_cast<std::make_unsigned_t<T>>(x) : x);
}

template <class T> T smoothstep(T edge0, T edge1, T x) {
  const T t = math::clamp<T>((x - edge0) / (edge1 - edge0), 0, 1);
  return t * t * (3 - 2 * t);
}

template <class T> unsigned_bits<sizeof(T)> bits_of(T x) { return __builtin_bit_cast(unsigned_bits<sizeof(T)>, x); }
template <class T> inline constexpr int width = 8 * sizeof(T);
template <class T> bool top_bit(T x) { return math::bits_of(x) >> (width<T> - 1); }

template <class T> T bitselect(T a, T b, T c) {
  const auto bits = (math::bits_of(a) & ~math::bits_of(c)) | (math::bits_of(b) & math::bits_of(c));
  return __builtin_bit_cast(T, static_cast<unsigned_bits<sizeof(T)>>(bits));
}

// An integer type with room for any product of two T's.
template <class T>
using twice = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 8, __int128, std::int64_t>,
                                 std::conditional_t<sizeof(T) == 8, unsigned __int128, std::uint64_t>>;

template <class T> T saturate(twice<T> x) {
  return static_cast<T>(math::clamp<twice<T>>(x, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()));
}
template <class T> T add_sat(T x, T y) {
  T sum;
  if (!__builtin_add_overflow(x, y, &sum)) return sum;
  return y < 0 ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
}
template <class T> T sub_sat(T x, T y) {
  T difference;
  if (!__builtin_sub_overflow(x, y, &difference)) return difference;
  return y < 0 ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest();
}
template <class T> T mul_hi(T x, T y) { return static_cast<T>(static_cast<twice<T>>(x) * y >> width<T>); }

template <class T> T rotate(T value, T count) {
  const auto bits = math::bits_of(value);
  const int left = static_cast<int>(count & (width<T> - 1));
  return static_cast<T>(bits << left | bits >> (-left & (width<T> - 1)));
}

// The device's fastest functions on float. The host has the precise ones.
#define __ATTRCC_APPROXIMATE(NAME)                                                                                     \
  inline float approx_##NAME(float x) {                                                                                \
    return __attrcc_on_device() ? __attrcc_approx_##NAME(x) : __builtin_##NAME##f(x);                                  \
  }
__ATTRCC_APPROXIMATE(sin)
__ATTRCC_APPROXIMATE(cos)
__ATTRCC_APPROXIMATE(exp2)
__ATTRCC_APPROXIMATE(log2)
__ATTRCC_APPROXIMATE(sqrt)
#undef __ATTRCC_APPROXIMATE
inline float approx_rsqrt(float x) { return __attrcc_on_gpu() ? __attrcc_approx_rsqrt(x) : math::rsqrt(x); }
inline float approx_divide(float x, float y) { return __attrcc_on_device() ? __attrcc_approx_divide(x, y) : x / y; }

} // namespace sycl::detail::math
