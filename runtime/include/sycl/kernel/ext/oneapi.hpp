// The small oneAPI extensions that kernels use.
#pragma once
#include <sycl/kernel/functional.hpp>
#include <sycl/kernel/group/nd_item.hpp>

#include <new>

namespace sycl::ext::oneapi {

using sycl::bit_and, sycl::bit_or, sycl::bit_xor, sycl::maximum, sycl::minimum, sycl::multiplies, sycl::plus;
using sycl::atomic_ref, sycl::memory_order, sycl::memory_scope, sycl::sub_group;

// One object for the whole work-group, default-initialised.
template <class T, int Dimensions> local_ptr<T> group_local_memory_for_overwrite(group<Dimensions> g) {
  static_assert(std::is_trivially_destructible_v<T>, "an object in local memory is never destroyed");
  void *memory = __attrcc_local_variable(sizeof(T), alignof(T));
  if constexpr (!std::is_trivially_default_constructible_v<T>) {
    if (g.leader()) ::new (memory) T;
    sycl::group_barrier(g);
  }
  return static_cast<T *>(memory);
}

// The same, initialised from the arguments.
template <class T, int Dimensions, class... Args> local_ptr<T> group_local_memory(group<Dimensions> g, Args &&...args) {
  static_assert(std::is_trivially_destructible_v<T>, "an object in local memory is never destroyed");
  void *memory = __attrcc_local_variable(sizeof(T), alignof(T));
  if (g.leader()) ::new (memory) T{static_cast<Args &&>(args)...};
  sycl::group_barrier(g);
  return static_cast<T *>(memory);
}

namespace experimental {
template <class... Args> int printf(const char *format, Args... args) { return __builtin_printf(format, args...); }
} // namespace experimental

} // namespace sycl::ext::oneapi
