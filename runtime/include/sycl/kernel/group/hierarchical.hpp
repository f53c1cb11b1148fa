// Hierarchical kernels, written for a group's leader alone: variables at group scope are its own, and
// `parallel_for_work_item` is a loop. The GPU's back end spreads that over the group.
#pragma once
#include <sycl/kernel/group/group.hpp>

#include <new>

namespace sycl {

template <int Dimensions> class h_item {
  using part = item<Dimensions, false>;

public:
  static constexpr int dimensions = Dimensions;

  h_item() = delete;

#define __ATTRCC_PART(NAME, MEMBER)                                                                                    \
  part NAME() const noexcept { return MEMBER; }                                                                        \
  range<Dimensions> NAME##_range() const noexcept { return MEMBER.get_range(); }                                       \
  std::size_t NAME##_range(int dimension) const noexcept { return MEMBER.get_range(dimension); }                       \
  id<Dimensions> NAME##_id() const noexcept { return MEMBER.get_id(); }                                                \
  std::size_t NAME##_id(int dimension) const noexcept { return MEMBER.get_id(dimension); }
  __ATTRCC_PART(get_global, global_)
  __ATTRCC_PART(get_local, logical_)
  __ATTRCC_PART(get_logical_local, logical_)
  __ATTRCC_PART(get_physical_local, physical_)
#undef __ATTRCC_PART

  friend bool operator==(const h_item &lhs, const h_item &rhs) noexcept {
    return lhs.global_ == rhs.global_ && lhs.logical_ == rhs.logical_ && lhs.physical_ == rhs.physical_;
  }
  friend bool operator!=(const h_item &lhs, const h_item &rhs) noexcept { return !(lhs == rhs); }

private:
  friend detail::factory;
  h_item(const group<Dimensions> &owner, const id<Dimensions> &physical, const id<Dimensions> &logical,
         const range<Dimensions> &logical_range) noexcept
      : global_(detail::factory::make<part>(owner.get_group_id() * id<Dimensions>(owner.get_local_range()) + physical,
                                            owner.get_global_range())),
        logical_(detail::factory::make<part>(logical, logical_range)),
        physical_(detail::factory::make<part>(physical, owner.get_local_range())) {}

  part global_, logical_, physical_;
};

template <int Dimensions>
template <class Function>
void group<Dimensions>::parallel_for_work_item(const Function &function) const noexcept {
  __ATTRCC_FOR_CHECKER(__attrcc_check_group_scope();)
  detail::for_each_id(local_, [&](const id_type &index) {
    auto work_item = detail::factory::make<h_item<Dimensions>>(*this, index, index, local_);
    __ATTRCC_FOR_CHECKER(__attrcc_check_item(work_item.get_physical_local().get_linear_id(), 0, 0);)
    function(work_item);
  });
  __ATTRCC_FOR_CHECKER(__attrcc_check_group_scope();)
}

template <int Dimensions>
template <class Function>
void group<Dimensions>::parallel_for_work_item(range_type logicalRange, const Function &function) const noexcept {
  __ATTRCC_FOR_CHECKER(__attrcc_check_group_scope();)
  detail::for_each_id(logicalRange, [&](const id_type &index) {
    auto work_item = detail::factory::make<h_item<Dimensions>>(*this, index % id_type(local_), index, logicalRange);
    __ATTRCC_FOR_CHECKER(__attrcc_check_item(work_item.get_physical_local().get_linear_id(), 0, 0);)
    function(work_item);
  });
  __ATTRCC_FOR_CHECKER(__attrcc_check_group_scope();)
}

template <class T, int Dimensions = 1> class private_memory {
public:
  private_memory(const group<Dimensions> &owner)
      : values_(static_cast<T *>(__attrcc_local_variable(sizeof(T) * detail::max_work_group_size, alignof(T)))) {
    if constexpr (!std::is_trivially_default_constructible_v<T>)
      owner.parallel_for_work_item([&](const h_item<Dimensions> &work_item) {
        ::new (static_cast<void *>(__builtin_addressof((*this)(work_item)))) T;
      });
  }

  T &operator()(const h_item<Dimensions> &work_item) { return values_[work_item.get_physical_local().get_linear_id()]; }

private:
  T *values_;
};

} // namespace sycl
