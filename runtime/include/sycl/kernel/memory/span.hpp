// `span`: the standard library's where there is one, and the same interface for C++17.
#pragma once
#include <sycl/kernel/forward.hpp>

#if __cplusplus >= 202002L
#include <span>

namespace sycl {
using std::as_bytes;
using std::as_writable_bytes;
using std::dynamic_extent;
using std::span;
} // namespace sycl

#else
#include <array>
#include <iterator>

namespace sycl {

inline constexpr std::size_t dynamic_extent = static_cast<std::size_t>(-1);

template <class ElementType, std::size_t Extent = dynamic_extent> class span {
  template <class T> static constexpr bool views = std::is_convertible_v<T (*)[], ElementType (*)[]>;
  template <class Container>
  using element_of = std::remove_pointer_t<decltype(void(std::size(std::declval<Container &>())),
                                                    std::data(std::declval<Container &>()))>;

  template <class T> static constexpr std::size_t extent_of(const T *) { return dynamic_extent; }
  template <class T, std::size_t N> static constexpr std::size_t extent_of(const T (*)[N]) { return N; }
  template <class T, std::size_t N> static constexpr std::size_t extent_of(const std::array<T, N> *) { return N; }
  template <class T, std::size_t N> static constexpr std::size_t extent_of(const span<T, N> *) { return N; }
  template <class Container>
  static constexpr std::size_t known_size = extent_of(static_cast<const std::remove_reference_t<Container> *>(nullptr));

public:
  using element_type = ElementType;
  using value_type = std::remove_cv_t<ElementType>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = ElementType *;
  using const_pointer = const ElementType *;
  using reference = ElementType &;
  using const_reference = const ElementType &;
  using iterator = pointer;
  using reverse_iterator = std::reverse_iterator<iterator>;
  static constexpr size_type extent = Extent;

  template <size_type N = Extent, __ATTRCC_IF(N == 0 || N == dynamic_extent)>
  constexpr span() noexcept : data_(nullptr), size_(0) {}
  constexpr span(pointer first, size_type count) noexcept : data_(first), size_(count) {}
  template <class T, __ATTRCC_IF(views<T>)>
  constexpr span(pointer first, T *last) noexcept : data_(first), size_(static_cast<size_type>(last - first)) {}
  template <class Container,
            __ATTRCC_IF(views<element_of<Container>> && (Extent == dynamic_extent || Extent == known_size<Container>))>
  constexpr span(Container &&from) : data_(std::data(from)), size_(std::size(from)) {}
  template <class Container, __ATTRCC_IF(views<element_of<Container>> && Extent != dynamic_extent &&
                                         known_size<Container> == dynamic_extent)>
  constexpr explicit span(Container &&from) : data_(std::data(from)), size_(std::size(from)) {}

  template <size_type Count> constexpr span<ElementType, Count> first() const { return {data_, Count}; }
  template <size_type Count> constexpr span<ElementType, Count> last() const { return {end() - Count, Count}; }
  template <size_type Offset, size_type Count = dynamic_extent> constexpr auto subspan() const {
    constexpr size_type rest = Extent == dynamic_extent ? dynamic_extent : Extent - Offset;
    return span<ElementType, Count == dynamic_extent ? rest : Count>(subspan(Offset, Count));
  }
  constexpr span<ElementType> first(size_type count) const { return {data_, count}; }
  constexpr span<ElementType> last(size_type count) const { return {end() - count, count}; }
  constexpr span<ElementType> subspan(size_type offset, size_type count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }

  constexpr size_type size() const noexcept { return Extent == dynamic_extent ? size_ : Extent; }
  constexpr size_type size_bytes() const noexcept { return size() * sizeof(ElementType); }
  [[nodiscard]] constexpr bool empty() const noexcept { return size() == 0; }

  constexpr reference operator[](size_type index) const { return data_[index]; }
  constexpr reference front() const { return data_[0]; }
  constexpr reference back() const { return data_[size() - 1]; }
  constexpr pointer data() const noexcept { return data_; }

  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

private:
  pointer data_;
  size_type size_;
};

template <class T, class EndOrSize> span(T *, EndOrSize) -> span<T>;
template <class T, std::size_t N> span(T (&)[N]) -> span<T, N>;
template <class T, std::size_t N> span(std::array<T, N> &) -> span<T, N>;
template <class T, std::size_t N> span(const std::array<T, N> &) -> span<const T, N>;
template <class Container, class Pointer = decltype(std::declval<Container &>().data()),
          class = decltype(std::declval<Container &>().cbegin())>
span(Container &) -> span<std::remove_pointer_t<Pointer>>;

template <class T, std::size_t N>
span<const std::byte, N == dynamic_extent ? N : N * sizeof(T)> as_bytes(span<T, N> from) noexcept {
  return {reinterpret_cast<const std::byte *>(from.data()), from.size_bytes()};
}
template <class T, std::size_t N, __ATTRCC_IF(!std::is_const_v<T>)>
span<std::byte, N == dynamic_extent ? N : N * sizeof(T)> as_writable_bytes(span<T, N> from) noexcept {
  return {reinterpret_cast<std::byte *>(from.data()), from.size_bytes()};
}

} // namespace sycl
#endif
