// `is_device_copyable`: which types may travel to a device as bytes.
#pragma once
#include <sycl/kernel/forward.hpp>

#include <array>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>

#define SYCL_DEVICE_COPYABLE 1

namespace sycl {

template <class T> struct is_device_copyable : std::bool_constant<std::is_trivially_copyable_v<T>> {};
template <class T> inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

template <class T> struct is_device_copyable<const T> : is_device_copyable<T> {};
template <class T, std::size_t N> struct is_device_copyable<T[N]> : is_device_copyable<T> {};
template <class T, std::size_t N> struct is_device_copyable<const T[N]> : is_device_copyable<T> {};
template <class T, std::size_t N>
struct is_device_copyable<std::array<T, N>> : std::bool_constant<N == 0 || is_device_copyable_v<T>> {};
template <class T> struct is_device_copyable<std::optional<T>> : is_device_copyable<T> {};
template <class T, class U>
struct is_device_copyable<std::pair<T, U>> : std::bool_constant<is_device_copyable_v<T> && is_device_copyable_v<U>> {};
template <class... Ts>
struct is_device_copyable<std::tuple<Ts...>> : std::bool_constant<(is_device_copyable_v<Ts> && ...)> {};
template <class... Ts>
struct is_device_copyable<std::variant<Ts...>> : std::bool_constant<(is_device_copyable_v<Ts> && ...)> {};

} // namespace sycl
