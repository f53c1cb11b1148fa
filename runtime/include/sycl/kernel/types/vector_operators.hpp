// The element-wise operators of `vec`, its swizzles and `marray`. As templates outside the classes, they cost
// nothing when a class is instantiated.
#pragma once
#include <sycl/kernel/types/vector_traits.hpp>

namespace sycl::detail::vectors {

// Which vectors have which operators.
template <class V> inline constexpr bool any_elements = true;
template <class V> inline constexpr bool numbers = !std::is_same_v<element_t<V>, std::byte>;
template <class V> inline constexpr bool ordered = !is_complex<element_t<V>>;
template <class V> inline constexpr bool truths = numbers<V> && ordered<V>;
template <class V> inline constexpr bool counters = truths<V> && !std::is_same_v<element_t<V>, bool>;
template <class V> inline constexpr bool bit_sets = ordered<V> && !is_real<element_t<V>> && !is_bfloat16<element_t<V>>;
template <class V> inline constexpr bool integers = numbers<V> && bit_sets<V>;

// `type` is what an assignment to a `Target &&` returns. It is missing if there can be none.
template <class Target> struct assigned {};
template <class T, int N> struct assigned<vec<T, N> &> : type_identity<vec<T, N> &> {};
template <class T, std::size_t N> struct assigned<marray<T, N> &> : type_identity<marray<T, N> &> {};
template <class T, int... Indexes>
struct assigned<swizzled<T, Indexes...>>
    : std::enable_if<swizzled<T, Indexes...>::is_assignable, const swizzled<T, Indexes...> &> {};
template <class T, int... Indexes> struct assigned<swizzled<T, Indexes...> &> : assigned<swizzled<T, Indexes...>> {};
template <class T, int... Indexes>
struct assigned<const swizzled<T, Indexes...> &> : assigned<swizzled<T, Indexes...>> {};

// The right side of an assignment may be a list in braces, so its type has a default.
#define __ATTRCC_ARITHMETIC(OP, ALLOWED)                                                                               \
  template <class L, class R, class V = common_vector<L, R>, __ATTRCC_IF(ALLOWED<V>)>                                  \
  constexpr V operator OP(const L &lhs, const R &rhs) {                                                                \
    V result{};                                                                                                        \
    for (int i = 0; i < size_of<V>; ++i)                                                                               \
      result[i] = static_cast<element_t<V>>(detail::element_at<V>(lhs, i) OP detail::element_at<V>(rhs, i));           \
    return result;                                                                                                     \
  }                                                                                                                    \
  template <class L, class V = value_t<remove_cvref_t<L>>, class R = V, class Result = typename assigned<L>::type,     \
            __ATTRCC_IF(ALLOWED<V> && fits<V, R>)>                                                                     \
  constexpr Result operator OP##=(L &&lhs, const R &rhs) {                                                             \
    return lhs = vectors::operator OP<remove_cvref_t<L>, R, V>(lhs, rhs);                                              \
  }
__ATTRCC_ARITHMETIC(+, numbers)
__ATTRCC_ARITHMETIC(-, numbers)
__ATTRCC_ARITHMETIC(*, numbers)
__ATTRCC_ARITHMETIC(/, numbers)
__ATTRCC_ARITHMETIC(%, integers)
__ATTRCC_ARITHMETIC(<<, integers)
__ATTRCC_ARITHMETIC(>>, integers)
__ATTRCC_ARITHMETIC(&, bit_sets)
__ATTRCC_ARITHMETIC(|, bit_sets)
__ATTRCC_ARITHMETIC(^, bit_sets)
#undef __ATTRCC_ARITHMETIC

#define __ATTRCC_TEST(OP, ALLOWED)                                                                                     \
  template <class L, class R, class V = common_vector<L, R>, __ATTRCC_IF(ALLOWED<V>)>                                  \
  constexpr mask_t<V> operator OP(const L &lhs, const R &rhs) {                                                        \
    mask_t<V> result{};                                                                                                \
    for (int i = 0; i < size_of<V>; ++i)                                                                               \
      result[i] = detail::truth<mask_t<V>>(detail::element_at<V>(lhs, i) OP detail::element_at<V>(rhs, i));            \
    return result;                                                                                                     \
  }
__ATTRCC_TEST(==, any_elements)
__ATTRCC_TEST(!=, any_elements)
__ATTRCC_TEST(<, ordered)
__ATTRCC_TEST(>, ordered)
__ATTRCC_TEST(<=, ordered)
__ATTRCC_TEST(>=, ordered)
__ATTRCC_TEST(&&, truths)
__ATTRCC_TEST(||, truths)
#undef __ATTRCC_TEST

#define __ATTRCC_UNARY(OP, ALLOWED)                                                                                    \
  template <class T, class V = common_vector<T>, __ATTRCC_IF(ALLOWED<V>)> constexpr V operator OP(const T &operand) {  \
    V result{};                                                                                                        \
    for (int i = 0; i < size_of<V>; ++i) result[i] = static_cast<element_t<V>>(OP operand[i]);                         \
    return result;                                                                                                     \
  }
__ATTRCC_UNARY(+, numbers)
__ATTRCC_UNARY(-, numbers)
__ATTRCC_UNARY(~, bit_sets)
#undef __ATTRCC_UNARY

template <class T, class V = common_vector<T>, __ATTRCC_IF(truths<V>)>
constexpr mask_t<V> operator!(const T &operand) {
  mask_t<V> result{};
  for (int i = 0; i < size_of<V>; ++i) result[i] = detail::truth<mask_t<V>>(!operand[i]);
  return result;
}

#define __ATTRCC_STEP(OP)                                                                                              \
  template <class T, class Result = typename assigned<T>::type, __ATTRCC_IF(counters<remove_cvref_t<T>>)>              \
  constexpr Result operator OP(T &&operand) {                                                                          \
    for (int i = 0; i < size_of<remove_cvref_t<T>>; ++i) OP operand[i];                                                \
    return operand;                                                                                                    \
  }                                                                                                                    \
  template <class T, class = typename assigned<T>::type, __ATTRCC_IF(counters<remove_cvref_t<T>>)>                     \
  constexpr value_t<remove_cvref_t<T>> operator OP(T &&operand, int) {                                                 \
    const value_t<remove_cvref_t<T>> old = operand;                                                                    \
    OP operand;                                                                                                        \
    return old;                                                                                                        \
  }
__ATTRCC_STEP(++)
__ATTRCC_STEP(--)
#undef __ATTRCC_STEP

} // namespace sycl::detail::vectors
