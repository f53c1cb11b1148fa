// `marray`.
#pragma once
#include <sycl/kernel/copyable.hpp>
#include <sycl/kernel/types/vector_operators.hpp>

namespace sycl {

template <class DataT, std::size_t NumElements>
class marray : public detail::vectors::operand<marray<DataT, NumElements>> {
public:
  using value_type = DataT;
  using reference = DataT &;
  using const_reference = const DataT &;
  using iterator = DataT *;
  using const_iterator = const DataT *;

  constexpr marray() : elements_{} {}
  constexpr explicit marray(const DataT &arg) : elements_{} {
    for (DataT &element : elements_) element = arg;
  }
  template <class... Args, __ATTRCC_IF(detail::packs_into<marray, Args...>())>
  constexpr marray(const Args &...args) : elements_{} {
    DataT *next = elements_;
    ((next = detail::unpack(next, args)), ...);
  }

  constexpr marray &operator=(const DataT &rhs) { return *this = marray(rhs); }

  constexpr operator std::conditional_t<NumElements == 1, DataT, detail::no_conversion<>>() const {
    return elements_[0];
  }

  static constexpr std::size_t size() noexcept { return NumElements; }

  constexpr reference operator[](std::size_t index) { return elements_[index]; }
  constexpr const_reference operator[](std::size_t index) const { return elements_[index]; }

  constexpr iterator begin() { return elements_; }
  constexpr const_iterator begin() const { return elements_; }
  constexpr iterator end() { return elements_ + NumElements; }
  constexpr const_iterator end() const { return elements_ + NumElements; }

private:
  DataT elements_[NumElements];
};

template <class T, class... U, __ATTRCC_IF(!detail::is_vector<T> && (std::is_same_v<T, U> && ...))>
marray(T, U...) -> marray<T, sizeof...(U) + 1>;

template <class T, std::size_t N> struct is_device_copyable<marray<T, N>> : is_device_copyable<T> {};

} // namespace sycl
