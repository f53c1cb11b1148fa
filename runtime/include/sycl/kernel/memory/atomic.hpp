// The `atomic` class of SYCL 1.2.1, and its free functions.
#pragma once
#include <sycl/kernel/memory/atomic_ref.hpp>
#include <sycl/kernel/memory/multi_ptr.hpp>

namespace sycl {

template <class T, access::address_space AddressSpace = access::address_space::global_space> class atomic {
  using ref = atomic_ref<T, memory_order::relaxed, memory_scope::device, AddressSpace>;

public:
  template <class PointerT, access::decorated IsDecorated>
  atomic(multi_ptr<PointerT, AddressSpace, IsDecorated> pointer) noexcept
      : address_(reinterpret_cast<T *>(pointer.get())) {}

  void store(T operand, memory_order order = memory_order::relaxed) { ref(*address_).store(operand, order); }
  T load(memory_order order = memory_order::relaxed) const { return ref(*address_).load(order); }
  bool compare_exchange_strong(T &expected, T desired, memory_order success = memory_order::relaxed,
                               memory_order failure = memory_order::relaxed) {
    return ref(*address_).compare_exchange_strong(expected, desired, success, failure);
  }

#define __ATTRCC_UPDATES(EACH)                                                                                         \
  EACH(exchange) EACH(fetch_add) EACH(fetch_sub) EACH(fetch_and) EACH(fetch_or) EACH(fetch_xor) EACH(fetch_min)        \
  EACH(fetch_max)
#define __ATTRCC_MEMBER(NAME)                                                                                          \
  T NAME(T operand, memory_order order = memory_order::relaxed) { return ref(*address_).NAME(operand, order); }
  __ATTRCC_UPDATES(__ATTRCC_MEMBER)
#undef __ATTRCC_MEMBER

private:
  T *address_;
};

template <class T, access::address_space Space>
void atomic_store(atomic<T, Space> object, detail::non_deduced<T> operand, memory_order order = memory_order::relaxed) {
  object.store(operand, order);
}

template <class T, access::address_space Space>
T atomic_load(atomic<T, Space> object, memory_order order = memory_order::relaxed) {
  return object.load(order);
}

template <class T, access::address_space Space>
bool atomic_compare_exchange_strong(atomic<T, Space> object, T &expected, detail::non_deduced<T> desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed) {
  return object.compare_exchange_strong(expected, desired, success, failure);
}

#define __ATTRCC_FUNCTION(NAME)                                                                                        \
  template <class T, access::address_space Space>                                                                      \
  T atomic_##NAME(atomic<T, Space> object, detail::non_deduced<T> operand,                                             \
                  memory_order order = memory_order::relaxed) {                                                        \
    return object.NAME(operand, order);                                                                                \
  }
__ATTRCC_UPDATES(__ATTRCC_FUNCTION)
#undef __ATTRCC_FUNCTION
#undef __ATTRCC_UPDATES

} // namespace sycl
