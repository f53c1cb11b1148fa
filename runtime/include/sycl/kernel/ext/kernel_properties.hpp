// oneAPI's kernel properties, such as `sub_group_size<32>`, which a launch passes or a function object's `get` returns.
#pragma once
#include <sycl/kernel/ext/properties.hpp>

#include <array>
#include <cstdint>

namespace sycl {
enum class aspect;

namespace detail {

struct kernel_property_key : property_key {};

template <class Key, class T, T Value> struct property_number {
  using key_t = Key;
  using value_t = std::integral_constant<T, Value>;
  static constexpr T value = Value;
};

template <class Key, class T, T... Values> struct property_numbers {
  using key_t = Key;
  static constexpr std::array<T, sizeof...(Values)> value{Values...};
  constexpr T operator[](int index) const { return value[index]; }
};

} // namespace detail
} // namespace sycl

#include <attrcc/generated/kernel-properties.hpp>

namespace sycl {
namespace ext::oneapi::experimental {

struct properties_tag {};

template <class Value>
struct has_compile_time_kernel_effect
    : std::is_base_of<sycl::detail::kernel_property_key, sycl::detail::key_of_t<std::remove_const_t<Value>>> {};
template <class Value>
inline constexpr bool has_compile_time_kernel_effect_v = has_compile_time_kernel_effect<Value>::value;

} // namespace ext::oneapi::experimental

namespace detail {

// The properties that a function object has of its own, or void. Its `get` need not be const.
template <class Kernel, class = void> struct embedded_properties : type_identity<void> {};
template <class Kernel>
using result_of_get = remove_cvref_t<decltype(std::declval<Kernel &>().get(ext::oneapi::experimental::properties_tag{}))>;
template <class Kernel>
struct embedded_properties<Kernel, std::enable_if_t<ext::oneapi::experimental::is_property_list_v<result_of_get<Kernel>>>>
    : type_identity<result_of_get<Kernel>> {};

// Gives the calling kernel the attributes of a list's properties.
template <class List> struct kernel_attributes {
  static constexpr bool exist = false;
};
template <class... Values> struct kernel_attributes<properties_of<Values...>> {
  static constexpr bool exist = (ext::oneapi::experimental::has_compile_time_kernel_effect_v<Values> || ...);
  static void apply() { (apply_one<Values>(), ...); }

private:
  template <class Value> static void apply_one() {
    if constexpr (ext::oneapi::experimental::has_compile_time_kernel_effect_v<Value>)
      Value::__attribute_carrier::apply();
  }
};

// The properties of a launch travel to its entry point beside the kernel's name.
template <class Name, class List> struct name_with;
template <class Name> struct name_parts {
  using name = Name;
  using properties = void;
};
template <class Name, class List> struct name_parts<name_with<Name, List>> {
  using name = Name;
  using properties = List;
};
template <class Name> using bare_name = typename name_parts<Name>::name;
template <class Name, class List>
using name_and = std::conditional_t<kernel_attributes<List>::exist, name_with<Name, List>, Name>;

} // namespace detail
} // namespace sycl
