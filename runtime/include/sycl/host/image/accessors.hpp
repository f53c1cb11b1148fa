// Accessors to images: for kernels, host tasks and the host.
#pragma once
#include <sycl/host/image/image.hpp>

namespace sycl {
namespace detail {

template <class T, int D, access_mode M, image_target Target>
inline constexpr property_owner owner_kind<unsampled_image_accessor<T, D, M, Target>> = property_owner::accessor;
template <class T, int D, access_mode M>
inline constexpr property_owner owner_kind<host_unsampled_image_accessor<T, D, M>> = property_owner::accessor;

// A `host_pointer` is not device copyable, so a kernel that captures a host task's accessor does not compile.
template <image_target Target>
using pointer_for = std::conditional_t<Target == image_target::device, device_pointer, host_pointer>;

template <class T, int Dimensions>
using coordinates_type = std::conditional_t<Dimensions == 1, T, vec<T, Dimensions == 2 ? 2 : 4>>;

// What all accessors to images have in common. It does not keep the image alive: a command or a hold does.
template <class Colour, int Dimensions, class Pointer> class pixel_access {
  static_assert(is_one_of<Colour, vec<std::int32_t, 4>, vec<std::uint32_t, 4>, vec<float, 4>, vec<half, 4>>,
                "the elements of an image accessor are int4, uint4, float4 or half4");

public:
  using const_reference = const Colour &;

  std::size_t size() const noexcept { return grid_.count(); }

  template <class Property> bool has_property() const noexcept {
    return std::is_same_v<Property, property::no_init> && has_no_init_;
  }
  template <class Property> Property get_property() const {
    return (has_no_init_ ? property_list(no_init) : property_list()).template get_property<Property>();
  }

  __ATTRCC_COMPARE_HANDLES(pixel_access)

protected:
  friend handles;

  // Without a `group`, this waits until the host may use the image.
  template <class AllocatorT>
  pixel_access(const image_base<Dimensions, AllocatorT> &image, handler *group, bool writes,
               const property_list &properties)
      : grid_(image.grid_), serial_(next_serial()), has_no_init_(properties.has_property<property::no_init>()) {
    constexpr bool on_host = std::is_same_v<Pointer, host_pointer>;
    if (has_no_init_ && !writes) fail(errc::invalid, "a read-only accessor cannot have no_init");
    if (!on_host && !factory::make<device>(detail::launcher_of(*group).device()).has(aspect::image))
      fail(errc::feature_not_supported, "an image accessor for a kernel needs aspect::image, which the device lacks");

    const int access = (writes ? ATTRRT_WRITE : 0) | (has_no_init_ ? ATTRRT_DISCARD : 0);
    const requirement need = {image.handle(), access, on_host};
    pointer_ = Pointer(attrrt_buffer_address(need.buffer));
    if (group) {
      need.add_to(detail::launcher_of(*group).command());
    } else if constexpr (on_host) {
      attrrt_event *hold;
      check(attrrt_buffer_hold(need.buffer, need.access, &hold));
      pointer_.hold = event_reference(hold);
    }
  }

  std::uint32_t handle() const { return serial_; }

  // Copies the coordinates that the image has dimensions for.
  template <class T, class CoordT> static void unpack(const CoordT &coords, T (&into)[Dimensions]) {
    using wanted = coordinates_type<T, Dimensions>;
    constexpr bool fits = std::is_convertible_v<const CoordT &, wanted> && (is_real<T> || !is_real<CoordT>);
    static_assert(fits, "the coordinates in 1, 2 and 3 dimensions are int, int2 and int4, or with a sampler float, "
                        "float2 and float4");
    if constexpr (Dimensions == 1) {
      into[0] = static_cast<T>(coords);
    } else if constexpr (fits) {
      const wanted converted = coords;
      for (int d = 0; d < Dimensions; ++d) into[d] = converted[d];
    }
  }

  Pointer pointer_;
  pixel_grid<Dimensions> grid_;

private:
  std::uint32_t serial_;
  bool has_no_init_;
};

template <class Colour, int Dimensions, access_mode Mode, class Pointer>
class unsampled_access : public pixel_access<Colour, Dimensions, Pointer> {
  static_assert(Mode <= access_mode::read_write, "the mode of an image accessor is read, write or read_write");

public:
  template <class CoordT = coordinates_type<int, Dimensions>, access_mode M = Mode,
            __ATTRCC_IF(M != access_mode::write)>
  Colour read(const CoordT &coords) const noexcept {
    int place[Dimensions];
    this->unpack(coords, place);
    return this->grid_.template read<typename Colour::element_type>(this->pointer_.get(), place);
  }

  template <class CoordT = coordinates_type<int, Dimensions>, access_mode M = Mode, __ATTRCC_IF(M != access_mode::read)>
  void write(const CoordT &coords, const Colour &color) const {
    int place[Dimensions];
    this->unpack(coords, place);
    this->grid_.write(this->pointer_.get(), place, color);
  }

protected:
  template <class Image>
  unsampled_access(const Image &image, handler *group, const property_list &properties)
      : unsampled_access::pixel_access(image, group, Mode != access_mode::read, properties) {}
};

template <class Colour, int Dimensions, class Pointer>
class sampled_access : public pixel_access<Colour, Dimensions, Pointer> {
public:
  using value_type = const Colour;
  using reference = const Colour &;

  template <class CoordT = coordinates_type<float, Dimensions>> Colour read(const CoordT &coords) const noexcept {
    float place[Dimensions];
    this->unpack(coords, place);
    return detail::sample<typename Colour::element_type>(this->grid_, this->pointer_.get(), sampler_, place);
  }

protected:
  template <class Image>
  sampled_access(const Image &image, handler *group, const property_list &properties)
      : sampled_access::pixel_access(image, group, false, properties), sampler_(image.sampler_) {}

private:
  image_sampler sampler_;
};

} // namespace detail

// The member types of an unsampled accessor. A read-only one converts to its twin, whose DataT differs in `const`.
#define __ATTRCC_UNSAMPLED_TYPES                                                                                       \
  static_assert(!std::is_const_v<DataT> || AccessMode == access_mode::read,                                            \
                "an accessor to const elements must be read-only");                                                    \
  using value_type = std::conditional_t<AccessMode == access_mode::read, const DataT, DataT>;                          \
  using reference = value_type &;
#define __ATTRCC_FROM_TWIN(CLASS, ...)                                                                                 \
  template <class OtherT, __ATTRCC_IF(std::is_same_v<const OtherT, const DataT>)>                                      \
  CLASS(const CLASS<OtherT, __VA_ARGS__> &other) : base(static_cast<const base &>(other)) {}

template <class DataT, int Dimensions, access_mode AccessMode, image_target AccessTarget>
class unsampled_image_accessor : public detail::unsampled_access<std::remove_const_t<DataT>, Dimensions, AccessMode,
                                                                 detail::pointer_for<AccessTarget>> {
  using base =
      detail::unsampled_access<std::remove_const_t<DataT>, Dimensions, AccessMode, detail::pointer_for<AccessTarget>>;

public:
  __ATTRCC_UNSAMPLED_TYPES
  template <class AllocatorT>
  unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT> &imageRef, handler &commandGroupHandlerRef,
                           const property_list &propList = {})
      : base(imageRef, __builtin_addressof(commandGroupHandlerRef), propList) {}
  __ATTRCC_FROM_TWIN(unsampled_image_accessor, Dimensions, AccessMode, AccessTarget)
};

template <class DataT, int Dimensions, access_mode AccessMode>
class host_unsampled_image_accessor
    : public detail::unsampled_access<std::remove_const_t<DataT>, Dimensions, AccessMode, detail::host_pointer> {
  using base = detail::unsampled_access<std::remove_const_t<DataT>, Dimensions, AccessMode, detail::host_pointer>;

public:
  __ATTRCC_UNSAMPLED_TYPES
  template <class AllocatorT>
  host_unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT> &imageRef, const property_list &propList = {})
      : base(imageRef, nullptr, propList) {}
  __ATTRCC_FROM_TWIN(host_unsampled_image_accessor, Dimensions, AccessMode)
};

template <class DataT, int Dimensions, image_target AccessTarget>
class sampled_image_accessor
    : public detail::sampled_access<std::remove_const_t<DataT>, Dimensions, detail::pointer_for<AccessTarget>> {
  using base = detail::sampled_access<std::remove_const_t<DataT>, Dimensions, detail::pointer_for<AccessTarget>>;

public:
  template <class AllocatorT>
  sampled_image_accessor(sampled_image<Dimensions, AllocatorT> &imageRef, handler &commandGroupHandlerRef,
                         const property_list &propList = {})
      : base(imageRef, __builtin_addressof(commandGroupHandlerRef), propList) {}
  __ATTRCC_FROM_TWIN(sampled_image_accessor, Dimensions, AccessTarget)
};

template <class DataT, int Dimensions>
class host_sampled_image_accessor
    : public detail::sampled_access<std::remove_const_t<DataT>, Dimensions, detail::host_pointer> {
  using base = detail::sampled_access<std::remove_const_t<DataT>, Dimensions, detail::host_pointer>;

public:
  template <class AllocatorT>
  host_sampled_image_accessor(sampled_image<Dimensions, AllocatorT> &imageRef, const property_list &propList = {})
      : base(imageRef, nullptr, propList) {}
  __ATTRCC_FROM_TWIN(host_sampled_image_accessor, Dimensions)
};

#undef __ATTRCC_FROM_TWIN
#undef __ATTRCC_UNSAMPLED_TYPES

} // namespace sycl

#define __ATTRCC_HASH(...) struct std::hash<sycl::__VA_ARGS__> : sycl::detail::hash_by_handle<sycl::__VA_ARGS__> {};
template <class T, int D, sycl::access_mode Mode, sycl::image_target Target>
__ATTRCC_HASH(unsampled_image_accessor<T, D, Mode, Target>)
template <class T, int D, sycl::access_mode Mode> __ATTRCC_HASH(host_unsampled_image_accessor<T, D, Mode>)
template <class T, int D, sycl::image_target Target> __ATTRCC_HASH(sampled_image_accessor<T, D, Target>)
template <class T, int D> __ATTRCC_HASH(host_sampled_image_accessor<T, D>)
#undef __ATTRCC_HASH
