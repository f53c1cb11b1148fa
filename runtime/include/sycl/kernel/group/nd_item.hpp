// `nd_item`. It has no data members and asks the built-ins each time, so the CPU has nothing to save for it at a
// barrier.
#pragma once
#include <sycl/kernel/group/group.hpp>

namespace sycl {

template <int Dimensions> class nd_item {
public:
  static constexpr int dimensions = Dimensions;

  nd_item() = delete;

  id<Dimensions> get_global_id() const noexcept { return detail::offset_global_id<Dimensions>(); }
  std::size_t get_global_id(int dimension) const noexcept {
    return detail::along<Dimensions, __attrcc_global_id>(dimension) +
           detail::along<Dimensions, __attrcc_global_offset>(dimension);
  }

#define __ATTRCC_QUERY(NAME, RESULT, BUILTIN)                                                                          \
  RESULT<Dimensions> NAME() const noexcept { return detail::along_all<RESULT<Dimensions>, BUILTIN>(); }                \
  std::size_t NAME(int dimension) const noexcept { return detail::along<Dimensions, BUILTIN>(dimension); }
  __ATTRCC_QUERY(get_local_id, id, __attrcc_local_id)
  __ATTRCC_QUERY(get_offset, id, __attrcc_global_offset)
  __ATTRCC_QUERY(get_global_range, range, __attrcc_global_size)
  __ATTRCC_QUERY(get_local_range, range, __attrcc_local_size)
  __ATTRCC_QUERY(get_group_range, range, __attrcc_group_count)
#undef __ATTRCC_QUERY

  std::size_t get_global_linear_id() const noexcept {
    return detail::linear<Dimensions, __attrcc_global_id, __attrcc_global_size>();
  }
  std::size_t get_local_linear_id() const noexcept { return detail::local_linear_id<Dimensions>(); }
  std::size_t get_group_linear_id() const noexcept {
    return detail::linear<Dimensions, __attrcc_group_id, __attrcc_group_count>();
  }

  group<Dimensions> get_group() const noexcept { return detail::factory::make<group<Dimensions>>(false); }
  std::size_t get_group(int dimension) const noexcept {
    return detail::along<Dimensions, __attrcc_group_id>(dimension);
  }
  sub_group get_sub_group() const noexcept { return detail::visible_sub_group<Dimensions>(); }
  nd_range<Dimensions> get_nd_range() const noexcept { return {get_global_range(), get_local_range(), get_offset()}; }

  template <class Dest, class Src>
  device_event async_work_group_copy(Dest dest, Src src, std::size_t numElements,
                                     std::size_t stride = 1) const noexcept {
    return get_group().async_work_group_copy(dest, src, numElements, stride);
  }
  template <class... Events> void wait_for(Events...) const noexcept { __attrcc_barrier(); }

  friend bool operator==(const nd_item &, const nd_item &) noexcept { return true; }
  friend bool operator!=(const nd_item &, const nd_item &) noexcept { return false; }

  // SYCL 1.2.1.
  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept { __attrcc_barrier(); }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    sycl::atomic_fence(memory_order::acq_rel, memory_scope::work_group);
  }

private:
  friend detail::factory;
  explicit nd_item(std::nullptr_t) noexcept {}

  static ::__attrcc::shown::global_id global_id[std::size_t{Dimensions}];
  static ::__attrcc::shown::local_id local_id[std::size_t{Dimensions}];
  static ::__attrcc::shown::group_id group_id[std::size_t{Dimensions}];
};

namespace detail::calls {
template <int Dimensions> nd_item<Dimensions> this_nd_item() noexcept {
  return factory::make<nd_item<Dimensions>>(nullptr);
}
} // namespace detail::calls

} // namespace sycl
