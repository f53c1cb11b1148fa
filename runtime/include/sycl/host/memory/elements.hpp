// What all accessors have in common: a box of elements within a larger one, with subscripts and iterators.
#pragma once
#include <sycl/host/reference.hpp>
#include <sycl/kernel/kernel.hpp>

#include <iterator>

namespace sycl::detail {

template <int Dimensions> inline constexpr int rank_of = Dimensions ? Dimensions : 1;

// The distances in elements between neighbours along each dimension but the last, where it is 1.
template <int Rank> struct strides {
  std::size_t steps[Rank - 1] = {};

  strides() = default;
  explicit strides(const range<Rank> &whole) {
    steps[Rank - 2] = whole[Rank - 1];
    if constexpr (Rank == 3) steps[0] = whole[1] * whole[2];
  }
  [[gnu::always_inline]] std::size_t distance(const id<Rank> &index) const {
    if constexpr (Rank == 2) return index[0] * steps[0] + index[1];
    else return index[0] * steps[0] + index[1] * steps[1] + index[2];
  }
};
template <> struct strides<1> {
  strides() = default;
  explicit strides(const range<1> &) {}
  [[gnu::always_inline]] std::size_t distance(const id<1> &index) const { return index[0]; }
};

// Visits a box, whose rows need not be adjacent.
template <class T, int Rank> class box_iterator {
public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using reference = T &;

  box_iterator() = default;
  box_iterator(T *first, const range<Rank> &size, const strides<Rank> &steps, difference_type position)
      : first_(first), size_(size), strides_(steps), position_(position) {}
  template <class U, __ATTRCC_IF(std::is_same_v<const U, T> && !std::is_const_v<U>)>
  box_iterator(const box_iterator<U, Rank> &other)
      : box_iterator(other.first_, other.size_, other.strides_, other.position_) {}

  T &operator[](difference_type n) const {
    return first_[strides_.distance(detail::delinearize(position_ + n, size_))];
  }
  T &operator*() const { return (*this)[0]; }
  T *operator->() const { return __builtin_addressof(**this); }

  box_iterator &operator+=(difference_type n) { return position_ += n, *this; }
  box_iterator &operator-=(difference_type n) { return *this += -n; }
  box_iterator &operator++() { return *this += 1; }
  box_iterator &operator--() { return *this -= 1; }
  box_iterator operator++(int) { return (*this += 1) - 1; }
  box_iterator operator--(int) { return (*this -= 1) + 1; }
  friend box_iterator operator+(box_iterator it, difference_type n) { return it += n; }
  friend box_iterator operator+(difference_type n, box_iterator it) { return it += n; }
  friend box_iterator operator-(box_iterator it, difference_type n) { return it -= n; }
  friend difference_type operator-(const box_iterator &a, const box_iterator &b) { return a.position_ - b.position_; }

#define __ATTRCC_COMPARE(OP)                                                                                           \
  friend bool operator OP(const box_iterator &a, const box_iterator &b) { return a.position_ OP b.position_; }
  __ATTRCC_COMPARE(==)
  __ATTRCC_COMPARE(!=)
  __ATTRCC_COMPARE(<)
  __ATTRCC_COMPARE(>)
  __ATTRCC_COMPARE(<=)
  __ATTRCC_COMPARE(>=)
#undef __ATTRCC_COMPARE

private:
  template <class, int> friend class box_iterator;
  T *first_ = nullptr;
  range<Rank> size_;
  strides<Rank> strides_;
  difference_type position_ = 0;
};

// What a subscript gives: a reference or, in the older atomic mode, a sycl::atomic.
template <class T, access_mode Mode, access::address_space Space> struct element {
  using type = T &;
  [[gnu::always_inline]] static T &at(T *address) { return *address; }
};
template <class T, access::address_space Space> struct element<T, access_mode::atomic, Space> {
  using type = atomic<T, Space>;
  static type at(T *address) { return type(multi_ptr<T, Space>(address)); }
};

// The result of fewer subscripts than there are dimensions.
template <class T, class Element, int Left> struct slice {
  T *first;
  std::size_t step;

  [[gnu::always_inline]] decltype(auto) operator[](std::size_t index) const {
    if constexpr (Left == 1) return Element::at(first + index);
    else return slice<T, Element, 1>{first + index * step, 1};
  }
};

#ifdef __attrcc_checker
// The same for -fsanitize=sycl, which keeps the subscripts until it has them all.
template <class T, class Element, int Rank, int Given> struct checked_slice {
  T *first;
  strides<Rank> steps;
  range<Rank> size;
  id<Rank> given;

  template <int Dimension = 0> T *checked(T *element) const {
    if constexpr (Dimension == Rank) return element;
    else
      return checked<Dimension + 1>(
          static_cast<T *>(__attrcc_check_element(element, sizeof(T), Dimension, given[Dimension], size[Dimension])));
  }
  decltype(auto) whole() const { return Element::at(checked(first + steps.distance(given))); }
  decltype(auto) operator[](std::size_t index) const {
    checked_slice<T, Element, Rank, Given + 1> next{first, steps, size, given};
    next.given[Given] = index;
    if constexpr (Given + 1 == Rank) return next.whole();
    else return next;
  }
};
#endif

// `Pointer` holds the address of the box's first element, so that a subscript adds no offset.
template <class DataT, int Dimensions, access_mode Mode, class Pointer>
class elements : protected strides<rank_of<Dimensions>> {
  static_assert(Dimensions >= 0 && Dimensions <= 3, "an accessor has 0 to 3 dimensions");

protected:
  static constexpr int rank = rank_of<Dimensions>;
  // Programs tell a buffer accessor from a local one by its iterator's type.
  static constexpr bool iterates_by_pointer = rank == 1 && !std::is_same_v<Pointer, device_pointer>;
  static constexpr access::address_space space =
      std::is_same_v<Pointer, local_pointer> ? access::address_space::local_space : access::address_space::global_space;

public:
  using value_type = std::conditional_t<Mode == access_mode::read, const DataT, DataT>;
  using reference = value_type &;
  using const_reference = const DataT &;
  using iterator = std::conditional_t<iterates_by_pointer, value_type *, box_iterator<value_type, rank>>;
  using const_iterator = std::conditional_t<iterates_by_pointer, const DataT *, box_iterator<const DataT, rank>>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

private:
  using element_type = element<value_type, Mode, space>;
  using element_reference = typename element_type::type;

public:
  size_type size() const noexcept { return size_.size(); }
  size_type byte_size() const noexcept { return size() * sizeof(DataT); }
  size_type max_size() const noexcept { return size_type(PTRDIFF_MAX) / sizeof(DataT); }
  bool empty() const noexcept { return size() == 0; }
  std::size_t get_size() const noexcept { return byte_size(); }
  std::size_t get_count() const noexcept { return size(); }
  template <int D = Dimensions, __ATTRCC_IF(D > 0)>
  range<rank> get_range() const { return size_; }

  operator std::conditional_t<Dimensions == 0, element_reference, no_conversion<>>() const {
    return element_type::at(first());
  }

  // An `item<1>` converts both to `id<1>` and to an integer. This overload wins, because it is not a template.
  [[gnu::always_inline]] element_reference
  operator[](std::conditional_t<Dimensions == 0, const no_conversion<> &, id<rank>> index) const {
#ifdef __attrcc_checker
    return checked_slice<value_type, element_type, rank, rank>{first(), *this, size_, index}.whole();
#else
    return element_type::at(first() + this->distance(index));
#endif
  }
  template <int D = Dimensions, __ATTRCC_IF(D > 0)>
  [[gnu::always_inline]] decltype(auto) operator[](std::size_t index) const {
#ifdef __attrcc_checker
    return checked_slice<value_type, element_type, D, 0>{first(), *this, size_, {}}[index];
#else
    if constexpr (D == 1) return element_type::at(first() + index);
    else return slice<value_type, element_type, D - 1>{first() + index * this->steps[0], this->steps[D - 2]};
#endif
  }

  iterator begin() const noexcept { return at_position(0); }
  iterator end() const noexcept { return at_position(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

  __ATTRCC_COMPARE_HANDLES(elements)

protected:
  friend handles;
  template <class, int, access_mode, class> friend class elements;

  elements() = default;
  elements(const range<rank> &size, const range<rank> &whole)
      : strides<rank>(whole), size_(size), serial_(next_serial()) {}
  template <class OtherT, access_mode OtherMode>
  explicit elements(const elements<OtherT, Dimensions, OtherMode, Pointer> &other)
      : strides<rank>(static_cast<const strides<rank> &>(other)), pointer_(other.pointer_), size_(other.size_),
        serial_(other.serial_), flags_(other.flags_) {}

  std::uint32_t handle() const { return serial_; }
  [[gnu::always_inline]] value_type *first() const { return static_cast<value_type *>(pointer_.get()); }

  Pointer pointer_;
  range<rank> size_;
  std::uint32_t serial_ = 0;
  std::uint32_t flags_ = 0;

private:
  iterator at_position(size_type position) const {
    if constexpr (iterates_by_pointer) return first() + position;
    else return iterator(first(), size_, *this, position);
  }
};

// Whether an accessor converts to another of the same shape: only ever to a read-only one.
template <class From, access_mode FromMode, class To, access_mode ToMode>
inline constexpr bool narrows = std::is_same_v<const From, const To> && ToMode == access_mode::read &&
                                (FromMode == access_mode::read || FromMode == access_mode::read_write);

} // namespace sycl::detail

// The members that return or take the accessor's own class.
#define __ATTRCC_ACCESSOR_MEMBERS(CLASS)                                                                               \
  void swap(CLASS &other) {                                                                                            \
    CLASS old = other;                                                                                                 \
    other = *this;                                                                                                     \
    *this = old;                                                                                                       \
  }                                                                                                                    \
  template <class V = typename base::value_type, __ATTRCC_IF(Dimensions == 0 && !std::is_const_v<V>)>                  \
  const CLASS &operator=(const typename base::value_type &other) const { return *this->first() = other, *this; }       \
  template <class V = typename base::value_type, __ATTRCC_IF(Dimensions == 0 && !std::is_const_v<V>)>                  \
  const CLASS &operator=(typename base::value_type &&other) const {                                                    \
    return *this->first() = static_cast<V &&>(other), *this;                                                           \
  }
