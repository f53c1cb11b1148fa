// Accessors to work-group memory.
#pragma once
#include <sycl/host/memory/accessor.hpp>

namespace sycl {

namespace detail {
template <class DataT, int Dimensions, access_mode Mode>
class local_elements : public elements<DataT, Dimensions, Mode, local_pointer> {
  using base = elements<DataT, Dimensions, Mode, local_pointer>;

public:
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<DataT, access::address_space::local_space, IsDecorated>;

  local_elements() = default;
  template <int D = Dimensions, __ATTRCC_IF(D == 0)>
  local_elements(handler &commandGroupHandlerRef, const property_list & = {}) : base(1, 1) {
    reserve(commandGroupHandlerRef);
  }
  template <int D = Dimensions, __ATTRCC_IF(D > 0)>
  local_elements(range<base::rank> allocationSize, handler &commandGroupHandlerRef, const property_list & = {})
      : base(allocationSize, allocationSize) {
    reserve(commandGroupHandlerRef);
  }

  range<base::rank> get_range() const { return this->size_; }
  accessor_ptr<access::decorated::legacy> get_pointer() const noexcept {
    return get_multi_ptr<access::decorated::legacy>();
  }
  template <access::decorated IsDecorated> accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(static_cast<DataT *>(this->pointer_.get()));
  }
  __ATTRCC_PROPERTY_QUERIES(property_list())

protected:
  template <class OtherT>
  explicit local_elements(const local_elements<OtherT, Dimensions, Mode> &other) : base(other) {}

private:
  // Programs read local arrays as vectors, so each is aligned for the widest load.
  void reserve(handler &group) {
    std::size_t bytes = detail::byte_size_of(this->size_, sizeof(DataT));
    this->pointer_ = launcher_of(group).local_memory(bytes, alignof(DataT) > 16 ? alignof(DataT) : 16);
  }
};
} // namespace detail

template <class DataT, int Dimensions = 1>
class local_accessor : public detail::local_elements<DataT, Dimensions, access_mode::read_write> {
  using base = detail::local_elements<DataT, Dimensions, access_mode::read_write>;

public:
  using base::base;
  local_accessor() = default;
  template <class OtherT, __ATTRCC_IF(std::is_same_v<const OtherT, DataT> && !std::is_const_v<OtherT>)>
  local_accessor(const local_accessor<OtherT, Dimensions> &other) : base(other) {}

  __ATTRCC_ACCESSOR_MEMBERS(local_accessor)
};

// SYCL 1.2.1's local accessor.
template <class DataT, int Dimensions, access_mode AccessMode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, AccessMode, target::local, IsPlaceholder>
    : public detail::local_elements<DataT, Dimensions, AccessMode> {
  using base = detail::local_elements<DataT, Dimensions, AccessMode>;

public:
  using base::base;
  __ATTRCC_ACCESSOR_MEMBERS(accessor)
};

} // namespace sycl

template <class T, int D>
struct std::hash<sycl::local_accessor<T, D>> : sycl::detail::hash_by_handle<sycl::local_accessor<T, D>> {};
