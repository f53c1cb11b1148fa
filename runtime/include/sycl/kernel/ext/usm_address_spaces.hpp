// Intel's pointers to device and to host allocations. Both are global memory to every device here.
#pragma once
#include <sycl/kernel/memory/multi_ptr.hpp>

namespace sycl {
namespace ext::intel {

#define __ATTRCC_POINTERS(PLACE)                                                                                       \
  template <class ElementType, access::decorated IsDecorated = access::decorated::legacy>                              \
  using PLACE##_ptr = multi_ptr<ElementType, addrspace::ext_intel_global_##PLACE##_space, IsDecorated>;                \
  template <class ElementType> using raw_##PLACE##_ptr = PLACE##_ptr<ElementType, access::decorated::no>;              \
  template <class ElementType> using decorated_##PLACE##_ptr = PLACE##_ptr<ElementType, access::decorated::yes>;
__ATTRCC_POINTERS(device)
__ATTRCC_POINTERS(host)
#undef __ATTRCC_POINTERS

} // namespace ext::intel

using ext::intel::device_ptr, ext::intel::host_ptr;

} // namespace sycl
