// The running work-item's `nd_item` and groups as free functions, under oneAPI's names and under Khronos's.
#pragma once
#include <sycl/kernel/group/nd_item.hpp>

namespace sycl {

namespace khr {
template <int Dimensions> nd_item<Dimensions> this_nd_item() { return sycl::detail::this_nd_item<Dimensions>(); }
template <int Dimensions> group<Dimensions> this_group() { return khr::this_nd_item<Dimensions>().get_group(); }
inline sub_group this_sub_group() { return sycl::detail::visible_sub_group<3>(); }
} // namespace khr

namespace ext::oneapi::this_work_item {
template <int Dimensions> nd_item<Dimensions> get_nd_item() { return khr::this_nd_item<Dimensions>(); }
template <int Dimensions> group<Dimensions> get_work_group() { return khr::this_group<Dimensions>(); }
inline sub_group get_sub_group() { return khr::this_sub_group(); }
} // namespace ext::oneapi::this_work_item

namespace ext::oneapi::experimental {
using khr::this_group, khr::this_nd_item, khr::this_sub_group;
template <int Dimensions> id<Dimensions> this_id() {
  __attrcc_mark_own_thread();
  return sycl::detail::offset_global_id<Dimensions>();
}
template <int Dimensions> item<Dimensions, false> this_item() {
  __attrcc_mark_own_thread();
  return sycl::detail::this_item<Dimensions, false>();
}
} // namespace ext::oneapi::experimental

} // namespace sycl
