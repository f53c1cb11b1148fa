// Buffers.
#pragma once
#include <sycl/host/property.hpp>
#include <sycl/kernel/index/range.hpp>

#include <cstring>
#include <iterator>
#include <memory>
#include <new>

namespace sycl {

template <class T> class buffer_allocator {
public:
  using value_type = T;

  buffer_allocator() noexcept = default;
  template <class U> buffer_allocator(const buffer_allocator<U> &) noexcept {}

  T *allocate(std::size_t count) {
    if (count > std::size_t(-1) / sizeof(T)) throw std::bad_array_new_length();
    return static_cast<T *>(::operator new(count * sizeof(T), alignment));
  }
  void deallocate(T *pointer, std::size_t) {
    ::operator delete(const_cast<std::remove_const_t<T> *>(pointer), alignment);
  }

  friend bool operator==(const buffer_allocator &, const buffer_allocator &) noexcept { return true; }
  friend bool operator!=(const buffer_allocator &, const buffer_allocator &) noexcept { return false; }

private:
  static constexpr std::align_val_t alignment{alignof(T) > 128 ? alignof(T) : 128};
};

template <class T, int Dimensions = 1, class AllocatorT = buffer_allocator<std::remove_const_t<T>>> class buffer;

namespace detail {

// Where a buffer's contents go when it is destroyed.
struct destination : counted {
  virtual void write(const void *contents, std::size_t bytes) = 0;
};

template <class T> inline constexpr bool is_weak_ptr = false;
template <class T> inline constexpr bool is_weak_ptr<std::weak_ptr<T>> = true;
template <class T> inline constexpr bool is_shared_ptr = false;
template <class T> inline constexpr bool is_shared_ptr<std::shared_ptr<T>> = true;

template <class T, class Target> struct destination_of final : destination {
  explicit destination_of(const Target &to) : target(to) {}
  void write(const void *contents, std::size_t bytes) override {
    const T *first = static_cast<const T *>(contents);
    if constexpr (is_weak_ptr<Target>) copy(first, bytes, target.lock().get());
    else copy(first, bytes, target);
  }
  template <class Output> static void copy(const T *first, std::size_t bytes, Output out) {
    if constexpr (is_one_of<Output, T *, void *>) {
      if (out && out != first && bytes) std::memcpy(static_cast<void *>(out), first, bytes);
    } else {
      for (std::size_t i = 0; i < bytes / sizeof(T); ++i, ++out) *out = first[i];
    }
  }
  Target target;
};

// The part of a buffer that only C++ can handle. The runtime destroys it.
struct buffer_owner final : counted {
  static buffer_owner &of(attrrt_buffer *buffer) { return *from<buffer_owner>(attrrt_buffer_owner(buffer)); }

  // Makes a buffer and its owner. `kept` keeps `storage` alive.
  static buffer_reference create(std::size_t bytes, std::size_t align, void *storage, const void *contents,
                                 const shared<counted> &kept, const property_list &properties) {
    auto *owner = new buffer_owner;
    owner->bytes = bytes;
    owner->properties = properties;
    owner->storage = kept;
    attrrt_buffer_setup setup = {bytes, align, storage, contents, owner->give(), write_back};
    attrrt_buffer *made;
    check(attrrt_buffer_create(&setup, &made));
    if (std::mutex *mutex = owner->mutex()) attrrt_buffer_set_mutex(made, mutex->native_handle());
    return buffer_reference(made);
  }

  static void set_final_data(attrrt_buffer *buffer, const shared<destination> &to) {
    buffer_owner &self = of(buffer);
    self.final_data = to;
    self.update(buffer);
    self.spare_host_data(buffer);
  }

  static void set_write_back(attrrt_buffer *buffer, bool flag) {
    buffer_owner &self = of(buffer);
    self.when = flag ? ATTRRT_ALWAYS : ATTRRT_NEVER;
    self.update(buffer);
    if (!flag) self.spare_host_data(buffer);
  }

  static void write_back(void *owner, const void *contents) noexcept {
    buffer_owner &self = *from<buffer_owner>(owner);
    if (!self.final_data.get()) return;
    std::mutex *mutex = self.mutex();
    if (mutex) mutex->lock();
    self.final_data->write(contents, self.bytes);
    if (mutex) mutex->unlock();
  }

  std::mutex *mutex() const {
    using use_mutex = property::buffer::use_mutex;
    return properties.has_property<use_mutex>() ? properties.get_property<use_mutex>().get_mutex_ptr() : nullptr;
  }

  void update(attrrt_buffer *buffer) {
    bool writes = final_data.get() && when != ATTRRT_NEVER;
    attrrt_buffer_set_write_back(buffer, writes ? when : int(ATTRRT_NEVER));
  }

  // Called when the results are no longer to be written back to the data that the buffer was made from. That data must
  // then keep its values, so the buffer moves out of it, unless a property ties it there.
  void spare_host_data(attrrt_buffer *buffer) {
    if (in_host_data && !properties.has_property<property::buffer::use_host_ptr>() &&
        !properties.has_property<property::buffer::use_mutex>())
      check(attrrt_buffer_leave_storage(buffer));
  }

  std::size_t bytes = 0;
  bool in_host_data = false;
  int when = ATTRRT_IF_WRITTEN;
  property_list properties;
  shared<counted> storage;
  shared<destination> final_data;
};

template <class Allocator> struct allocation final : counted {
  allocation(const Allocator &with, std::size_t size) : allocator(with), count(size), data(allocator.allocate(size)) {}
  ~allocation() override { allocator.deallocate(data, count); }
  Allocator allocator;
  std::size_t count;
  typename Allocator::value_type *data;
};

namespace calls {
inline std::size_t checked_product(std::size_t a, std::size_t b) {
  std::size_t product;
  if (__builtin_mul_overflow(a, b, &product)) fail(errc::memory_allocation, "the size in bytes is too large to count");
  return product;
}

template <int Dimensions> std::size_t byte_size_of(const range<Dimensions> &sizes, std::size_t element) {
  for (int d = 0; d < Dimensions; ++d) element = checked_product(element, sizes[d]);
  return element;
}

template <int Dimensions>
bool lies_within(const id<Dimensions> &offset, const range<Dimensions> &part, const range<Dimensions> &whole) {
  for (int d = 0; d < Dimensions; ++d)
    if (part[d] > whole[d] || offset[d] > whole[d] - part[d]) return false;
  return true;
}
} // namespace calls

template <class Container> using data_of = decltype(std::data(std::declval<Container &>()));
template <class Container, class T, class = void> inline constexpr bool is_container_of = false;
template <class Container, class T>
inline constexpr bool
    is_container_of<Container, T, std::void_t<data_of<Container>, decltype(std::size(std::declval<Container &>()))>> =
        std::is_convertible_v<data_of<Container>, const T *>;

template <class Iterator> using category_of = typename std::iterator_traits<Iterator>::iterator_category;

} // namespace detail

template <class T, int Dimensions, class AllocatorT> class buffer {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "a buffer has 1, 2 or 3 dimensions");
  using plain = std::remove_const_t<T>;
  template <class U> using rebound = typename std::allocator_traits<AllocatorT>::template rebind_alloc<U>;

public:
  using value_type = T;
  using reference = value_type &;
  using const_reference = const value_type &;
  using allocator_type = AllocatorT;

  buffer(const range<Dimensions> &bufferRange, AllocatorT allocator, const property_list &propList = {})
      : range_(bufferRange), allocator_(allocator) {
    create(nullptr, nullptr, {}, propList);
  }
  buffer(const range<Dimensions> &bufferRange, const property_list &propList = {})
      : buffer(bufferRange, AllocatorT(), propList) {}

  buffer(plain *hostData, const range<Dimensions> &bufferRange, AllocatorT allocator,
         const property_list &propList = {})
      : range_(bufferRange), allocator_(allocator) {
    wrap(hostData, {}, propList);
  }
  buffer(plain *hostData, const range<Dimensions> &bufferRange, const property_list &propList = {})
      : buffer(hostData, bufferRange, AllocatorT(), propList) {}

  // Templates, so that a null pointer chooses the constructors above.
  template <class = void>
  buffer(const T *hostData, const range<Dimensions> &bufferRange, AllocatorT allocator,
         const property_list &propList = {})
      : range_(bufferRange), allocator_(allocator) {
    wrap(hostData, {}, propList);
  }
  template <class = void>
  buffer(const T *hostData, const range<Dimensions> &bufferRange, const property_list &propList = {})
      : buffer(hostData, bufferRange, AllocatorT(), propList) {}

  template <class Container, __ATTRCC_IF(Dimensions == 1 && detail::is_container_of<Container, T>)>
  buffer(Container &container, AllocatorT allocator, const property_list &propList = {})
      : buffer(std::data(container), range<1>(std::size(container)), allocator, propList) {}
  template <class Container, __ATTRCC_IF(Dimensions == 1 && detail::is_container_of<Container, T>)>
  buffer(Container &container, const property_list &propList = {}) : buffer(container, AllocatorT(), propList) {}

#define __ATTRCC_SHARING_CONSTRUCTORS(POINTER)                                                                         \
  buffer(const POINTER &hostData, const range<Dimensions> &bufferRange, AllocatorT allocator,                          \
         const property_list &propList = {})                                                                           \
      : range_(bufferRange), allocator_(allocator) {                                                                   \
    wrap(hostData.get(), detail::shared<detail::counted>(new detail::boxed<POINTER>(hostData)), propList);             \
  }                                                                                                                    \
  buffer(const POINTER &hostData, const range<Dimensions> &bufferRange, const property_list &propList = {})            \
      : buffer(hostData, bufferRange, AllocatorT(), propList) {}
  __ATTRCC_SHARING_CONSTRUCTORS(std::shared_ptr<T>)
  __ATTRCC_SHARING_CONSTRUCTORS(std::shared_ptr<T[]>)
#undef __ATTRCC_SHARING_CONSTRUCTORS

  template <class InputIterator, class Category = detail::category_of<InputIterator>, int D = Dimensions,
            __ATTRCC_IF(D == 1)>
  buffer(InputIterator first, InputIterator last, AllocatorT allocator, const property_list &propList = {})
      : allocator_(allocator) {
    if constexpr (std::is_base_of_v<std::forward_iterator_tag, Category>) {
      copy_in(first, std::distance(first, last), propList);
    } else {
      std::vector<plain> values(first, last);
      copy_in(values.begin(), values.size(), propList);
    }
  }
  template <class InputIterator, class = detail::category_of<InputIterator>, int D = Dimensions, __ATTRCC_IF(D == 1)>
  buffer(InputIterator first, InputIterator last, const property_list &propList = {})
      : buffer(first, last, AllocatorT(), propList) {}

  buffer(buffer &b, const id<Dimensions> &baseIndex, const range<Dimensions> &subRange)
      : range_(subRange), is_part_(true), allocator_(b.allocator_) {
    if (b.is_part_) detail::fail(errc::invalid, "a sub-buffer cannot be made from a sub-buffer");
    if (!detail::lies_within(baseIndex, subRange, b.range_))
      detail::fail(errc::invalid, "the sub-buffer lies outside its buffer");
    bool several_rows = false;
    for (int d = 0; d < Dimensions; several_rows |= subRange[d++] > 1)
      if (several_rows && subRange[d] != b.range_[d]) detail::fail(errc::invalid, "the sub-buffer is not contiguous");
    std::size_t offset = size() ? detail::linearize(baseIndex, b.range_) * sizeof(T) : 0;
    attrrt_buffer *part;
    detail::check(attrrt_buffer_part(b.handle(), offset, byte_size(), &part));
    buffer_ = detail::buffer_reference(part);
  }

  range<Dimensions> get_range() const { return range_; }
  std::size_t size() const noexcept { return range_.size(); }
  std::size_t byte_size() const noexcept { return size() * sizeof(T); }
  std::size_t get_count() const { return size(); }
  std::size_t get_size() const { return byte_size(); }
  AllocatorT get_allocator() const { return allocator_; }
  bool is_sub_buffer() const { return is_part_; }

  template <access_mode Mode = access_mode::read_write, target Targ = target::device>
  accessor<T, Dimensions, Mode, Targ, access::placeholder::false_t> get_access(handler &commandGroupHandler) {
    return {*this, commandGroupHandler};
  }
  template <access_mode Mode = access_mode::read_write, target Targ = target::device>
  accessor<T, Dimensions, Mode, Targ, access::placeholder::false_t>
  get_access(handler &commandGroupHandler, range<Dimensions> accessRange, id<Dimensions> accessOffset = {}) {
    return {*this, commandGroupHandler, accessRange, accessOffset};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer, access::placeholder::false_t> get_access() {
    return {*this};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer, access::placeholder::false_t>
  get_access(range<Dimensions> accessRange, id<Dimensions> accessOffset = {}) {
    return {*this, accessRange, accessOffset};
  }
  template <class... Ts> auto get_access(Ts &&...args);
  template <class... Ts> auto get_host_access(Ts &&...args);

  template <class Destination = std::nullptr_t> void set_final_data(Destination finalData = nullptr) {
    if constexpr (detail::is_shared_ptr<Destination>) {
      set_final_data(typename Destination::weak_type(finalData));
    } else if (!is_part_) { // a sub-buffer's contents go where its buffer's do
      detail::destination *to = nullptr;
      if constexpr (!std::is_null_pointer_v<Destination>)
        to = new detail::destination_of<plain, Destination>(finalData);
      detail::buffer_owner::set_final_data(handle(), detail::shared<detail::destination>(to));
    }
  }

  void set_write_back(bool flag = true) {
    if (!is_part_) detail::buffer_owner::set_write_back(handle(), flag);
  }

  template <class ReinterpretT, int ReinterpretDim>
  buffer<ReinterpretT, ReinterpretDim, rebound<std::remove_const_t<ReinterpretT>>>
  reinterpret(range<ReinterpretDim> reinterpretRange) const {
    if (reinterpretRange.size() * sizeof(ReinterpretT) != byte_size())
      detail::fail(errc::invalid, "a reinterpreted buffer must have the same size in bytes");
    attrrt_buffer *view;
    const bool may_move = !has_property<property::buffer::use_host_ptr>();
    detail::check(attrrt_buffer_aligned(handle(), alignof(ReinterpretT), may_move, &view));
    return {detail::buffer_reference(view), reinterpretRange, is_part_,
            rebound<std::remove_const_t<ReinterpretT>>(allocator_)};
  }
  template <class ReinterpretT, int ReinterpretDim = Dimensions,
            __ATTRCC_IF(ReinterpretDim == 1 || (ReinterpretDim == Dimensions && sizeof(ReinterpretT) == sizeof(T)))>
  buffer<ReinterpretT, ReinterpretDim, rebound<std::remove_const_t<ReinterpretT>>> reinterpret() const {
    if constexpr (ReinterpretDim == 1)
      return reinterpret<ReinterpretT, 1>(range<1>(byte_size() / sizeof(ReinterpretT)));
    else return reinterpret<ReinterpretT, ReinterpretDim>(range_);
  }

  __ATTRCC_PROPERTY_QUERIES(detail::buffer_owner::of(handle()).properties)
  __ATTRCC_COMPARE_HANDLES(buffer)

private:
  friend detail::handles;
  template <class, int, class> friend class buffer;
  buffer(const detail::buffer_reference &same, const range<Dimensions> &sizes, bool is_part,
         const AllocatorT &allocator)
      : buffer_(same), range_(sizes), is_part_(is_part), allocator_(allocator) {}
  attrrt_buffer *handle() const { return buffer_.get(); }

  // Lives in the user's memory and writes back to it, unless that is read-only and the buffer is not.
  template <class U> void wrap(U *data, const detail::shared<detail::counted> &kept, const property_list &properties) {
    constexpr bool in_place = std::is_const_v<T> || !std::is_const_v<U>;
    create(in_place ? const_cast<plain *>(data) : nullptr, data, kept, properties);
    if constexpr (!std::is_const_v<T> && !std::is_const_v<U>) {
      if (!data) return;
      detail::buffer_owner &owner = detail::buffer_owner::of(handle());
      owner.in_host_data = true;
      owner.final_data = detail::shared<detail::destination>(new detail::destination_of<char, void *>(data));
      owner.update(handle());
    }
  }

  template <class Iterator> void copy_in(Iterator first, std::size_t count, const property_list &properties) {
    range_[0] = count;
    auto *made = new detail::allocation<rebound<plain>>(allocator_, count);
    detail::shared<detail::counted> kept(made);
    std::uninitialized_copy_n(first, count, made->data);
    create(made->data, made->data, kept, properties);
  }

  void create(void *storage, const void *contents, detail::shared<detail::counted> kept,
              const property_list &properties) {
    std::size_t bytes = detail::byte_size_of(range_, sizeof(T));
    if constexpr (!std::is_same_v<AllocatorT, buffer_allocator<plain>>) {
      if (!storage && bytes) {
        auto *made = new detail::allocation<rebound<plain>>(allocator_, size());
        kept = detail::shared<detail::counted>(made);
        storage = made->data;
      }
    }
    buffer_ = detail::buffer_owner::create(bytes, alignof(T), storage, contents, kept, properties);
  }

  detail::buffer_reference buffer_;
  range<Dimensions> range_;
  bool is_part_ = false;
  AllocatorT allocator_;
};

template <class InputIterator, class AllocatorT, class = detail::category_of<InputIterator>,
          class = typename AllocatorT::value_type>
buffer(InputIterator, InputIterator, AllocatorT, const property_list & = {})
    -> buffer<typename std::iterator_traits<InputIterator>::value_type, 1, AllocatorT>;
template <class InputIterator>
buffer(InputIterator, InputIterator, const property_list & = {})
    -> buffer<typename std::iterator_traits<InputIterator>::value_type, 1>;
template <class T, int Dimensions, class AllocatorT, class = typename AllocatorT::value_type>
buffer(const T *, const range<Dimensions> &, AllocatorT, const property_list & = {})
    -> buffer<T, Dimensions, AllocatorT>;
template <class T, int Dimensions>
buffer(const T *, const range<Dimensions> &, const property_list & = {}) -> buffer<T, Dimensions>;
template <class T> buffer(const T *, std::size_t, const property_list & = {}) -> buffer<T, 1>;
template <class Container, class AllocatorT, class = detail::data_of<Container>,
          class = typename AllocatorT::value_type>
buffer(Container &, AllocatorT, const property_list & = {}) -> buffer<typename Container::value_type, 1, AllocatorT>;
template <class Container, class = detail::data_of<Container>>
buffer(Container &, const property_list & = {}) -> buffer<typename Container::value_type, 1>;

} // namespace sycl

template <class T, int Dimensions, class AllocatorT>
struct std::hash<sycl::buffer<T, Dimensions, AllocatorT>>
    : sycl::detail::hash_by_handle<sycl::buffer<T, Dimensions, AllocatorT>> {};
