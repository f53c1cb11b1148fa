// Images. To the runtime each is a buffer of bytes.
#pragma once
#include <sycl/host/context.hpp>
#include <sycl/host/image/sampling.hpp>
#include <sycl/host/memory/accessor.hpp>

namespace sycl {

using image_allocator = buffer_allocator<std::byte>;
enum class image_target : int { device, host_task };

template <int Dimensions = 1, class AllocatorT = image_allocator> class unsampled_image;
template <int Dimensions = 1, class AllocatorT = image_allocator> class sampled_image;

template <class DataT, int Dimensions, access_mode AccessMode, image_target AccessTarget = image_target::device>
class unsampled_image_accessor;
template <class DataT, int Dimensions = 1, access_mode AccessMode = detail::default_mode<DataT>>
class host_unsampled_image_accessor;
template <class DataT, int Dimensions, image_target AccessTarget = image_target::device> class sampled_image_accessor;
template <class DataT, int Dimensions> class host_sampled_image_accessor;

namespace property::image {
struct use_host_ptr : detail::image_property<detail::property_id::image_use_host_ptr> {
  buffer::use_host_ptr __of_buffer;
  use_host_ptr() = default;

private:
  friend property_list;
  explicit use_host_ptr(buffer::use_host_ptr) {}
};

struct use_mutex : detail::image_property<detail::property_id::image_use_mutex> {
  buffer::use_mutex __of_buffer;
  use_mutex(std::mutex &mutexRef) : __of_buffer(mutexRef) {}
  std::mutex *get_mutex_ptr() const { return __of_buffer.get_mutex_ptr(); }

private:
  friend property_list;
  explicit use_mutex(buffer::use_mutex same) : __of_buffer(same) {}
};

struct context_bound : detail::image_property<detail::property_id::image_context_bound> {
  buffer::context_bound __of_buffer;
  context_bound(context boundContext) : __of_buffer(boundContext) {}
  context get_context() const { return __of_buffer.get_context(); }

private:
  friend property_list;
  explicit context_bound(const buffer::context_bound &same) : __of_buffer(same) {}
};
} // namespace property::image

namespace detail {

template <int D, class A> inline constexpr property_owner owner_kind<unsampled_image<D, A>> = property_owner::image;
template <int D, class A> inline constexpr property_owner owner_kind<sampled_image<D, A>> = property_owner::image;

template <class Colour, int Dimensions, class Pointer> class pixel_access;
template <class Colour, int Dimensions, class Pointer> class sampled_access;

// What an output iterator takes. An inserter names only its container, and a stream's iterator not even that.
template <class Iterator, class = void> struct output_of {
  using named = typename std::iterator_traits<Iterator>::value_type;
  using type = std::conditional_t<std::is_void_v<named>, unsigned char, named>;
};
template <class Iterator>
struct output_of<Iterator, std::void_t<typename Iterator::container_type>>
    : type_identity<typename Iterator::container_type::value_type> {};
template <class T, class Char, class Traits>
struct output_of<std::ostream_iterator<T, Char, Traits>> : type_identity<T> {};

// Where an image's pixels go when it is destroyed. They keep their pitches.
template <int Dimensions, class Target> struct image_destination final : destination {
  image_destination(const pixel_grid<Dimensions> &pixels, const Target &to) : grid(pixels), target(to) {}

  void write(const void *contents, std::size_t) override {
    if constexpr (is_weak_ptr<Target>) {
      copy_rows(contents, target.lock().get());
    } else if constexpr (std::is_pointer_v<Target>) {
      copy_rows(contents, target);
    } else {
      using element = typename output_of<Target>::type;
      static_assert(std::is_trivially_copyable_v<element>, "an image's bytes cannot be copied into this type");
      const std::size_t bytes = grid.steps[Dimensions - 1] * grid.sizes[Dimensions - 1];
      std::vector<element> padded((bytes + sizeof(element) - 1) / sizeof(element));
      copy_rows(contents, padded.data());
      for (std::size_t i = 0; i < bytes / sizeof(element); ++i, ++target) *target = padded[i];
    }
  }

  // Leaves the padding alone, since the image may be a part of a larger one.
  void copy_rows(const void *from, void *to) const {
    if (!to || to == from) return;
    for (std::size_t row = 0, rows = grid.count() / grid.sizes[0]; row < rows; ++row) {
      std::size_t offset = 0, rest = row;
      for (int d = 1; d < Dimensions; rest /= grid.sizes[d++]) offset += rest % grid.sizes[d] * grid.steps[d];
      std::memmove(static_cast<char *>(to) + offset, static_cast<const char *>(from) + offset,
                   grid.sizes[0] * grid.steps[0]);
    }
  }

  pixel_grid<Dimensions> grid;
  Target target;
};

// The program's memory that an image is made from, if any, and what keeps it alive.
template <class Void> struct image_source {
  image_source(Void *pointer) : data(const_cast<void *>(pointer)) {}
  image_source(const std::shared_ptr<Void> &pointer)
      : data(const_cast<void *>(pointer.get())), kept(new boxed<std::shared_ptr<Void>>(pointer)) {}

  void *data;
  shared<counted> kept;
};

// An image of one dimension has no pitch.
template <int Dimensions>
using pitch_type = std::conditional_t<Dimensions == 1, no_conversion<>, range<rank_of<Dimensions - 1>>>;

template <int Dimensions, class AllocatorT> class image_base {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "an image has 1, 2 or 3 dimensions");
  static_assert(sizeof(typename AllocatorT::value_type) == 1, "an image's allocator must allocate bytes");

public:
  range<Dimensions> get_range() const { return range_; }
  template <int D = Dimensions, __ATTRCC_IF(D > 1)> range<D - 1> get_pitch() const {
    if constexpr (D == 2) return {grid_.steps[1]};
    else return {grid_.steps[1], grid_.steps[2]};
  }
  std::size_t size() const noexcept { return range_.size(); }
  std::size_t byte_size() const noexcept { return grid_.steps[Dimensions - 1] * range_[Dimensions - 1]; }
  AllocatorT get_allocator() const { return allocator_; }

  template <class Property> bool has_property() const noexcept {
    return detail::belongs_to<Property, unsampled_image<>>() && properties().template has_property<Property>();
  }
  template <class Property> Property get_property() const {
    return (has_property<Property>() ? properties() : property_list()).template get_property<Property>();
  }

protected:
  friend handles;
  template <class, int, class> friend class pixel_access;

  template <class Void>
  image_base(image_source<Void> source, image_format format, const range<Dimensions> &sizes,
             const pitch_type<Dimensions> *pitch, const AllocatorT &allocator, const property_list &properties)
      : grid_{format, {}, {}}, range_(sizes), allocator_(allocator) {
    const std::size_t bytes = lay_out(pitch);
    void *storage = source.data;
    if (!storage && !std::is_same_v<AllocatorT, image_allocator>) {
      auto *made = new allocation<AllocatorT>(allocator_, byte_size());
      source.kept = shared<counted>(made);
      storage = made->data;
    }
    buffer_ = buffer_owner::create(bytes, 1, storage, source.data, source.kept, properties);
    if (std::is_const_v<Void> || !source.data) return;
    buffer_owner &owner = buffer_owner::of(handle());
    owner.in_host_data = true;
    owner.final_data = destination_for(source.data);
    owner.update(handle());
  }

  attrrt_buffer *handle() const { return buffer_.get(); }
  template <class Target> shared<destination> destination_for(const Target &target) const {
    return shared<destination>(new image_destination<Dimensions, Target>(grid_, target));
  }

private:
  const property_list &properties() const { return buffer_owner::of(handle()).properties; }

  // Fills in the grid, and returns the bytes up to the end of the last pixel.
  std::size_t lay_out([[maybe_unused]] const pitch_type<Dimensions> *pitch) {
    std::size_t whole = 0;
    detail::with_coding(grid_.format, [&](auto coding) { whole = decltype(coding)::type::bytes; });
    if (!whole) fail(errc::invalid, "the image's format is no image_format");
    std::size_t used = whole;
    for (int d = 0; d < Dimensions; ++d) {
      if (!range_[d] || range_[d] > 1 << 30) fail(errc::invalid, "an image has 1 to 2^30 pixels along each dimension");
      grid_.sizes[d] = int(range_[d]);
      grid_.steps[d] = whole;
      if constexpr (Dimensions > 1)
        if (pitch && d) grid_.steps[d] = (*pitch)[d - 1];
      if (grid_.steps[d] < whole) fail(errc::invalid, "the image's pitch is less than the bytes of a row or a slice");
      whole = detail::checked_product(grid_.steps[d], range_[d]);
      used += whole - grid_.steps[d];
    }
    return used;
  }

  buffer_reference buffer_;
  pixel_grid<Dimensions> grid_;
  range<Dimensions> range_;
  AllocatorT allocator_;
};

} // namespace detail

// The constructors that start with the given parameters: with or without a pitch, and with or without an allocator.
// SOURCE is the program's memory, and INITIALIZERS() are those of the class's own members.
#define __ATTRCC_IMAGE_CONSTRUCTORS(CLASS, SOURCE, INITIALIZERS, ...)                                                  \
  CLASS(__VA_ARGS__, const range<Dimensions> &rangeRef, const property_list &propList = {})                            \
      : base(source(SOURCE), format, rangeRef, nullptr, AllocatorT(), propList) INITIALIZERS() {}                      \
  __ATTRCC_WITH_ALLOCATOR                                                                                              \
  CLASS(__VA_ARGS__, const range<Dimensions> &rangeRef, AllocatorT allocator, const property_list &propList = {})      \
      : base(source(SOURCE), format, rangeRef, nullptr, allocator, propList) INITIALIZERS() {}                         \
  CLASS(__VA_ARGS__, const range<Dimensions> &rangeRef, const detail::pitch_type<Dimensions> &pitch,                   \
        const property_list &propList = {})                                                                            \
      : base(source(SOURCE), format, rangeRef, &pitch, AllocatorT(), propList) INITIALIZERS() {}                       \
  __ATTRCC_WITH_ALLOCATOR                                                                                              \
  CLASS(__VA_ARGS__, const range<Dimensions> &rangeRef, const detail::pitch_type<Dimensions> &pitch,                   \
        AllocatorT allocator, const property_list &propList = {})                                                      \
      : base(source(SOURCE), format, rangeRef, &pitch, allocator, propList) INITIALIZERS() {}
// Keeps a pitch or a property from being deduced as the allocator.
#define __ATTRCC_WITH_ALLOCATOR template <class A = AllocatorT, class = decltype(std::declval<A &>().allocate(0))>
#define __ATTRCC_NOTHING()
#define __ATTRCC_SAMPLER() , sampler_(sampler)

template <int Dimensions, class AllocatorT> class unsampled_image : public detail::image_base<Dimensions, AllocatorT> {
  using base = detail::image_base<Dimensions, AllocatorT>;
  using source = detail::image_source<void>;

public:
  __ATTRCC_IMAGE_CONSTRUCTORS(unsampled_image, nullptr, __ATTRCC_NOTHING, image_format format)
  __ATTRCC_IMAGE_CONSTRUCTORS(unsampled_image, hostPointer, __ATTRCC_NOTHING, void *hostPointer, image_format format)
  __ATTRCC_IMAGE_CONSTRUCTORS(unsampled_image, hostPointer, __ATTRCC_NOTHING, const std::shared_ptr<void> &hostPointer,
                              image_format format)

  template <class DataT, access_mode Mode = detail::default_mode<DataT>, image_target Targ = image_target::device>
  unsampled_image_accessor<DataT, Dimensions, Mode, Targ> get_access(handler &commandGroupHandler,
                                                                     const property_list &propList = {}) {
    return {*this, commandGroupHandler, propList};
  }
  template <class DataT, access_mode Mode = detail::default_mode<DataT>>
  host_unsampled_image_accessor<DataT, Dimensions, Mode> get_host_access(const property_list &propList = {}) {
    return {*this, propList};
  }

  template <class Destination = std::nullptr_t> void set_final_data(Destination finalData = nullptr) {
    if constexpr (detail::is_shared_ptr<Destination>) set_final_data(typename Destination::weak_type(finalData));
    else if constexpr (std::is_null_pointer_v<Destination>) detail::buffer_owner::set_final_data(this->handle(), {});
    else detail::buffer_owner::set_final_data(this->handle(), this->destination_for(finalData));
  }
  void set_write_back(bool flag = true) { detail::buffer_owner::set_write_back(this->handle(), flag); }

  __ATTRCC_COMPARE_HANDLES(unsampled_image)
};

template <int Dimensions, class AllocatorT> class sampled_image : public detail::image_base<Dimensions, AllocatorT> {
  using base = detail::image_base<Dimensions, AllocatorT>;
  using source = detail::image_source<const void>;

public:
  __ATTRCC_IMAGE_CONSTRUCTORS(sampled_image, hostPointer, __ATTRCC_SAMPLER, const void *hostPointer,
                              image_format format, image_sampler sampler)
  __ATTRCC_IMAGE_CONSTRUCTORS(sampled_image, hostPointer, __ATTRCC_SAMPLER,
                              const std::shared_ptr<const void> &hostPointer, image_format format,
                              image_sampler sampler)

  template <class DataT, image_target Targ = image_target::device>
  sampled_image_accessor<DataT, Dimensions, Targ> get_access(handler &commandGroupHandler,
                                                             const property_list &propList = {}) {
    return {*this, commandGroupHandler, propList};
  }
  template <class DataT>
  host_sampled_image_accessor<DataT, Dimensions> get_host_access(const property_list &propList = {}) {
    return {*this, propList};
  }

  __ATTRCC_COMPARE_HANDLES(sampled_image)

private:
  template <class, int, class> friend class detail::sampled_access;
  image_sampler sampler_;
};

#undef __ATTRCC_SAMPLER
#undef __ATTRCC_NOTHING
#undef __ATTRCC_WITH_ALLOCATOR
#undef __ATTRCC_IMAGE_CONSTRUCTORS

} // namespace sycl

template <int D, class A>
struct std::hash<sycl::unsampled_image<D, A>> : sycl::detail::hash_by_handle<sycl::unsampled_image<D, A>> {};
template <int D, class A>
struct std::hash<sycl::sampled_image<D, A>> : sycl::detail::hash_by_handle<sycl::sampled_image<D, A>> {};
