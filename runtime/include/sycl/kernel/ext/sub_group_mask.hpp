// oneAPI's `sub_group_mask`, which has a bit for each lane of a full sub-group, and `group_ballot`.
#pragma once
#include <sycl/kernel/group/sub_group.hpp>
#include <sycl/kernel/math/mixed.hpp>

namespace sycl::ext::oneapi {

class sub_group_mask {
public:
  static constexpr std::size_t max_bits = 32;

  class reference {
  public:
    reference(const reference &) = default;
    reference &operator=(bool x) { return mask_.set(id_, x), *this; }
    reference &operator=(const reference &x) { return *this = bool(x); }
    operator bool() const { return mask_.test(id_); }
    bool operator~() const { return !*this; }
    reference &flip() { return *this = ~*this; }

  private:
    friend sub_group_mask;
    reference(sub_group_mask &mask, id<1> at) : mask_(mask), id_(at) {}
    sub_group_mask &mask_;
    id<1> id_;
  };

  sub_group_mask(unsigned long long val = 0) : size_(__attrcc_on_device() ? __attrcc_sub_group_width() : max_bits) {
    assign(val);
  }
  template <class T, std::size_t K> sub_group_mask(const marray<T, K> &val) : sub_group_mask() { insert_bits(val); }

  bool operator[](id<1> at) const { return test(at); }
  reference operator[](id<1> at) { return {*this, at}; }
  bool test(id<1> at) const { return bits_ & left(1, at); }
  bool all() const { return count() == size_; }
  bool any() const { return bits_ != 0; }
  bool none() const { return bits_ == 0; }
  std::uint32_t count() const { return sycl::popcount(bits_); }
  std::uint32_t size() const { return size_; }
  id<1> find_low() const { return none() ? size_ : sycl::ctz(bits_); }
  id<1> find_high() const { return none() ? size_ : 31 - sycl::clz(bits_); }

  // Both take an integer or an `marray` of them.
  template <class T> void insert_bits(const T &bits, id<1> pos = 0) {
    namespace math = sycl::detail::math;
    using part = sycl::detail::element_t<T>;
    constexpr auto full = std::numeric_limits<sycl::detail::unsigned_bits<sizeof(part)>>::max();
    for (int i = 0; i < math::count<T>; ++i, pos += math::width<part>)
      assign((bits_ & ~left(full, pos)) | left(math::bits_of(math::at(bits, i)), pos));
  }
  template <class T> void extract_bits(T &out, id<1> pos = 0) const {
    namespace math = sycl::detail::math;
    using part = sycl::detail::element_t<T>;
    for (int i = 0; i < math::count<T>; ++i, pos += math::width<part>)
      math::at(out, i) = static_cast<part>((*this >> pos).bits_);
  }

  void set() { assign(~0u); }
  void set(id<1> at, bool value = true) { assign((bits_ & ~left(1, at)) | left(value, at)); }
  void reset() { assign(0); }
  void reset(id<1> at) { set(at, false); }
  void reset_low() { reset(find_low()); }
  void reset_high() { reset(find_high()); }
  void flip() { assign(~bits_); }
  void flip(id<1> at) { set(at, !test(at)); }

  bool operator==(const sub_group_mask &rhs) const { return bits_ == rhs.bits_; }
  bool operator!=(const sub_group_mask &rhs) const { return bits_ != rhs.bits_; }
#define __ATTRCC_BITWISE(OP)                                                                                           \
  sub_group_mask &operator OP##=(const sub_group_mask &rhs) { return assign(bits_ OP rhs.bits_); }                     \
  friend sub_group_mask operator OP(sub_group_mask lhs, const sub_group_mask &rhs) { return lhs.operator OP##=(rhs); }
  __ATTRCC_BITWISE(&)
  __ATTRCC_BITWISE(|)
  __ATTRCC_BITWISE(^)
#undef __ATTRCC_BITWISE
  sub_group_mask &operator<<=(std::size_t shift) { return assign(left(bits_, shift)); }
  sub_group_mask &operator>>=(std::size_t shift) { return assign(shift < max_bits ? bits_ >> shift : 0); }
  sub_group_mask operator<<(std::size_t shift) const { return sub_group_mask(*this) <<= shift; }
  sub_group_mask operator>>(std::size_t shift) const { return sub_group_mask(*this) >>= shift; }
  sub_group_mask operator~() const { return sub_group_mask(*this).assign(~bits_); }

private:
  static std::uint64_t left(std::uint64_t bits, std::size_t shift) { return shift < max_bits ? bits << shift : 0; }
  sub_group_mask &assign(std::uint64_t bits) {
    bits_ = static_cast<std::uint32_t>(bits) & ~0u >> (max_bits - size_);
    return *this;
  }

  std::uint32_t size_, bits_;
};

template <class Group, __ATTRCC_IF(std::is_same_v<Group, sub_group>)>
sub_group_mask group_ballot(Group, bool predicate = true) {
  return __attrcc_ballot(predicate);
}

} // namespace sycl::ext::oneapi
