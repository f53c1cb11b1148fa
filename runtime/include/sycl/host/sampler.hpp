// The modes in which an image is sampled, and SYCL 1.2.1's `sampler`, which holds them but which no image takes.
#pragma once
#include <sycl/host/property.hpp>

namespace sycl {

enum class addressing_mode : int { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode : int { nearest, linear };
enum class coordinate_normalization_mode : int { normalized, unnormalized };

struct image_sampler {
  addressing_mode addressing;
  coordinate_normalization_mode coordinate;
  filtering_mode filtering;
};

class sampler : ::__attrcc::layout::sampler {
public:
  sampler(coordinate_normalization_mode normalizationMode, addressing_mode addressingMode, filtering_mode filteringMode,
          const property_list & = {}) {
    bits_ = int(normalizationMode) | int(filteringMode) << 1 | int(addressingMode) << 2;
  }

  coordinate_normalization_mode get_coordinate_normalization_mode() const {
    return coordinate_normalization_mode(bits_ & 1);
  }
  filtering_mode get_filtering_mode() const { return filtering_mode(bits_ >> 1 & 1); }
  addressing_mode get_addressing_mode() const { return addressing_mode(bits_ >> 2); }

  __ATTRCC_PROPERTY_QUERIES(property_list())
  __ATTRCC_COMPARE_HANDLES(sampler)

private:
  friend detail::handles;
  std::uint32_t handle() const { return bits_; }
};

} // namespace sycl

template <> struct std::hash<sycl::sampler> : sycl::detail::hash_by_handle<sycl::sampler> {};
