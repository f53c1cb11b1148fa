// The check that a kernel's function object can travel to a device as bytes.
#pragma once
#include <sycl/kernel/copyable.hpp>

#include <string_view>

namespace sycl::detail {

template <class T> constexpr bool is_closure() {
  // The name of a closure type is "(lambda at FILE:LINE:COLUMN)".
  constexpr std::string_view signature = __PRETTY_FUNCTION__;
  return signature.find("[T = (lambda at ") != signature.npos && signature.substr(signature.size() - 2) == ")]";
}

template <class T> void check_members(const T &object);

// `__builtin_dump_struct` passes a format, then some names, and last a member: a scalar as itself, any class that is
// not an aggregate by its address, and an aggregate member by member.
struct member_checker {
  template <class... Args> void operator()(Args &&...) const {
    (check(static_cast<type_identity<Args> *>(nullptr)), ...);
  }

  template <class T> static void check(type_identity<T> *) {}
  template <class T> static void check(type_identity<T *> *) {
    using member = std::remove_cv_t<std::remove_all_extents_t<T>>;
    if constexpr (!is_device_copyable_v<member>) {
      static_assert(detail::is_closure<member>(), "a kernel cannot capture an object that is not device copyable; if "
                                                  "copying its bytes is right, specialise sycl::is_device_copyable");
      if constexpr (detail::is_closure<member>()) (void)&check_members<member>;
    }
  }
};

// Only ever instantiated.
template <class T> void check_members(const T &object) {
  __builtin_dump_struct(__builtin_addressof(object), member_checker());
}

// Nobody can specialise `is_device_copyable` for a closure, so its members count, as do those of a named object.
template <class Kernel> [[gnu::always_inline]] inline void check_captures(const Kernel &) {
  if constexpr (!is_device_copyable_v<Kernel>) (void)&check_members<Kernel>;
}

} // namespace sycl::detail
