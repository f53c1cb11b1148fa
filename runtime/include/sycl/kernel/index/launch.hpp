// The running work-item's place in its launch, in SYCL's order of dimensions.
#pragma once
#include <attrcc/generated/builtins.hpp>
#include <sycl/kernel/index/range.hpp>

// A statement that only -fsanitize=sycl needs.
#ifdef __attrcc_checker
#define __ATTRCC_FOR_CHECKER(...) __VA_ARGS__
#else
#define __ATTRCC_FOR_CHECKER(...)
#endif

namespace sycl::detail {

// No device runs larger work-groups.
inline constexpr std::size_t max_work_group_size = 1024;

namespace calls {
// A built-in's answer for one dimension. Its axis 0 is the last dimension.
template <int Dimensions, auto Builtin> std::size_t along(int dimension) noexcept {
  if constexpr (Dimensions == 1) return Builtin(0);
  else if constexpr (Dimensions == 2) return dimension == 0 ? Builtin(1) : Builtin(0);
  else return dimension == 0 ? Builtin(2) : dimension == 1 ? Builtin(1) : Builtin(0);
}

// A built-in's answers for every dimension, as a `range` or an `id`.
template <class Result, auto Builtin> Result along_all() noexcept {
  if constexpr (Result::dimensions == 1) return {Builtin(0)};
  else if constexpr (Result::dimensions == 2) return {Builtin(1), Builtin(0)};
  else return {Builtin(2), Builtin(1), Builtin(0)};
}

// The position of the built-in `Id` within the built-in `Size`.
template <int Dimensions, auto Id, auto Size> std::size_t linear() noexcept {
  if constexpr (Dimensions == 1) return Id(0);
  else if constexpr (Dimensions == 2) return Id(1) * Size(0) + Id(0);
  else return (Id(2) * Size(1) + Id(1)) * Size(0) + Id(0);
}

template <int Dimensions> std::size_t local_linear_id() noexcept {
  const std::size_t id = detail::linear<Dimensions, __attrcc_local_id, __attrcc_local_size>();
  return Dimensions == 1 ? id : __attrcc_as_local_linear_id(id);
}

// A range of `size` in its last dimension, and 1 in the others.
template <int Dimensions> range<Dimensions> row_of(std::size_t size) noexcept {
  if constexpr (Dimensions == 1) return {size};
  else if constexpr (Dimensions == 2) return {1, size};
  else return {1, 1, size};
}

// In a hierarchical kernel, calls `function` with each id of a range. A GPU shares them among the group's threads.
template <int Dimensions, class Function, class... Outer>
void for_each_id(const range<Dimensions> &sizes, const Function &function, Outer... outer) {
  constexpr int dimension = sizeof...(Outer), axis = Dimensions - 1 - dimension;
  if constexpr (axis < 0) function(id<Dimensions>(outer...));
  else
    for (std::size_t size = sizes[dimension], i = __attrcc_first_item(axis); i < size; i += __attrcc_item_step(axis))
      detail::for_each_id(sizes, function, outer..., i);
}

template <int Dimensions> id<Dimensions> offset_global_id() noexcept {
  if constexpr (Dimensions == 1) return {__attrcc_global_id(0) + __attrcc_global_offset(0)};
  else if constexpr (Dimensions == 2)
    return {__attrcc_global_id(1) + __attrcc_global_offset(1), __attrcc_global_id(0) + __attrcc_global_offset(0)};
  else
    return {__attrcc_global_id(2) + __attrcc_global_offset(2), __attrcc_global_id(1) + __attrcc_global_offset(1),
            __attrcc_global_id(0) + __attrcc_global_offset(0)};
}

template <int Dimensions, bool WithOffset> item<Dimensions, WithOffset> this_item() noexcept {
  return factory::make<item<Dimensions, WithOffset>>(detail::offset_global_id<Dimensions>(),
                                                     detail::along_all<range<Dimensions>, __attrcc_global_size>(),
                                                     detail::along_all<id<Dimensions>, __attrcc_global_offset>());
}
} // namespace calls

} // namespace sycl::detail
