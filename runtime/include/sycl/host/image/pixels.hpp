// The formats of images, where each pixel lies, and the conversions between stored channels and a colour.
//
// SYCL leaves the conversions to the back end. These are OpenCL's.
#pragma once
#include <sycl/kernel/types/vec.hpp>

namespace sycl {

enum class image_format : int {
  r8g8b8a8_unorm,
  r16g16b16a16_unorm,
  r8g8b8a8_sint,
  r16g16b16a16_sint,
  r32b32g32a32_sint,
  r8g8b8a8_uint,
  r16g16b16a16_uint,
  r32b32g32a32_uint,
  r16b16g16a16_sfloat,
  r32g32b32a32_sfloat,
  b8g8r8a8_unorm
};

namespace detail {

// A pixel of four `Stored`. With `IsFraction` each counts steps from 0 to 1, and with `IsBlueFirst` red is third.
template <class Stored, bool IsFraction = false, bool IsBlueFirst = false> struct pixel_coding;

namespace calls {
// Calls `use` with a tag whose `type` is the format's `pixel_coding`, or not at all if the value is no format.
template <class Use> void with_coding(image_format format, const Use &use) {
  switch (format) {
#define __ATTRCC_CODING(FORMAT, ...)                                                                                   \
  case image_format::FORMAT: return use(type_identity<pixel_coding<__VA_ARGS__>>());
    __ATTRCC_CODING(r8g8b8a8_unorm, std::uint8_t, true)
    __ATTRCC_CODING(r16g16b16a16_unorm, std::uint16_t, true)
    __ATTRCC_CODING(r8g8b8a8_sint, std::int8_t)
    __ATTRCC_CODING(r16g16b16a16_sint, std::int16_t)
    __ATTRCC_CODING(r32b32g32a32_sint, std::int32_t)
    __ATTRCC_CODING(r8g8b8a8_uint, std::uint8_t)
    __ATTRCC_CODING(r16g16b16a16_uint, std::uint16_t)
    __ATTRCC_CODING(r32b32g32a32_uint, std::uint32_t)
    __ATTRCC_CODING(r16b16g16a16_sfloat, half)
    __ATTRCC_CODING(r32g32b32a32_sfloat, float)
    __ATTRCC_CODING(b8g8r8a8_unorm, std::uint8_t, true, true)
#undef __ATTRCC_CODING
  }
}

// The nearest value of another type, and the even one of two. An integer saturates, and is 0 for a NaN.
template <class To, class From> To nearest_channel(From value) {
#pragma float_control(precise, on)
  if constexpr (is_real<To> || std::is_same_v<To, From>) {
    return static_cast<To>(value);
  } else {
    constexpr To least = std::numeric_limits<To>::min(), most = std::numeric_limits<To>::max();
    if constexpr (is_real<From>) {
      const float whole = __builtin_elementwise_roundeven(static_cast<float>(value));
      return whole >= float(most) ? most : whole > float(least) ? To(whole) : whole == whole ? least : To(0);
    } else {
      const std::int64_t wide = value;
      return wide > most ? most : wide < least ? least : To(value);
    }
  }
}
} // namespace calls

template <class Stored, bool IsFraction, bool IsBlueFirst> struct pixel_coding {
  static constexpr std::size_t bytes = 4 * sizeof(Stored);
  static constexpr int place_of(int channel) { return IsBlueFirst && channel % 2 == 0 ? 2 - channel : channel; }

  template <class T> static void load(const char *pixel, vec<T, 4> &colour) {
#pragma float_control(precise, on)
    for (int c = 0; c < 4; ++c) {
      Stored stored;
      __builtin_memcpy(&stored, pixel + place_of(c) * sizeof stored, sizeof stored);
      if constexpr (IsFraction) colour[c] = detail::nearest_channel<T>(stored / float(Stored(-1)));
      else colour[c] = detail::nearest_channel<T>(stored);
    }
  }

  template <class T> static void store(char *pixel, const vec<T, 4> &colour) {
#pragma float_control(precise, on)
    for (int c = 0; c < 4; ++c) {
      Stored stored;
      if constexpr (IsFraction) stored = detail::nearest_channel<Stored>(float(colour[c]) * float(Stored(-1)));
      else stored = detail::nearest_channel<Stored>(colour[c]);
      __builtin_memcpy(pixel + place_of(c) * sizeof stored, &stored, sizeof stored);
    }
  }
};

// Where an image's pixels are. Unlike a buffer's, its first dimension is the one along which they are adjacent.
template <int Dimensions> struct pixel_grid {
  image_format format;
  int sizes[Dimensions];
  // The bytes from one pixel to the next along each dimension.
  std::size_t steps[Dimensions];

  std::size_t count() const {
    std::size_t product = 1;
    for (int d = 0; d < Dimensions; ++d) product *= std::size_t(sizes[d]);
    return product;
  }

  // The pixel's first byte, or null if it is outside the image.
  char *find(void *first, const int (&place)[Dimensions]) const {
    std::size_t offset = 0;
    bool is_inside = true;
    for (int d = 0; d < Dimensions; ++d) {
      is_inside &= unsigned(place[d]) < unsigned(sizes[d]);
      offset += unsigned(place[d]) * steps[d];
    }
    return is_inside ? static_cast<char *>(first) + offset : nullptr;
  }

  // A pixel moves as 1, 2 or 4 words, which need not be aligned. All formats share these few accesses, and unlike
  // narrower ones they can be gathered and scattered by vector instructions.
  void copy_pixel(char *to, const char *from) const {
    __builtin_memcpy(to, from, 4);
    if (steps[0] > 4) __builtin_memcpy(to + 4, from + 4, 4);
    if (steps[0] > 8) __builtin_memcpy(to + 8, from + 8, 4), __builtin_memcpy(to + 12, from + 12, 4);
  }

  // Outside the image lies the border colour, which is all zeros.
  template <class T> vec<T, 4> read(void *first, const int (&place)[Dimensions]) const {
    char copy[16] = {};
    if (const char *pixel = find(first, place)) copy_pixel(copy, pixel);
    vec<T, 4> colour(T(0));
    detail::with_coding(format, [&](auto coding) { decltype(coding)::type::load(copy, colour); });
    return colour;
  }

  template <class T> void write(void *first, const int (&place)[Dimensions], const vec<T, 4> &colour) const {
    char copy[16] = {};
    detail::with_coding(format, [&](auto coding) { decltype(coding)::type::store(copy, colour); });
    if (char *pixel = find(first, place)) copy_pixel(pixel, copy);
  }
};

} // namespace detail
} // namespace sycl
