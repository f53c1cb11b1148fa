// Reads an image through a sampler, by the formulas of OpenCL's "Image Addressing and Filtering".
//
// Every operation is rounded by itself, whatever the flags, so that the host and a kernel choose the same pixels.
#pragma once
#include <sycl/host/image/pixels.hpp>
#include <sycl/host/sampler.hpp>

namespace sycl::detail {

// The pixels that a coordinate lies between along one dimension, and the share of the second. Either may be outside
// the image, but only under `addressing_mode::clamp`.
struct pixel_pair {
  int first, second;
  float share;
};

namespace calls {
template <class Real> pixel_pair pixels_at(Real coordinate, int size, image_sampler sampler) {
#pragma float_control(precise, on)
#pragma clang fp contract(off)
  const bool is_normalized = sampler.coordinate == coordinate_normalization_mode::normalized;
  const Real extent = Real(size), period = is_normalized ? 1 : extent;
  Real u = coordinate;
  if (sampler.addressing == addressing_mode::repeat) u -= period * __builtin_elementwise_floor(u / period);
  if (sampler.addressing == addressing_mode::mirrored_repeat)
    u = __builtin_elementwise_abs(u - 2 * period * __builtin_elementwise_roundeven(u / (2 * period)));
  if (is_normalized) u *= extent;
  if (sampler.filtering == filtering_mode::linear) u -= Real(0.5);
  // Further out the pixels are the same. This keeps the conversion to `int` in range, for a NaN too.
  u = u > extent ? extent : u > -1 ? u : -1;

  const Real below = __builtin_elementwise_floor(u);
  const auto address = [&](int i) {
    if (sampler.addressing == addressing_mode::clamp) return i;
    if (sampler.addressing == addressing_mode::repeat) i += i < 0 ? size : i >= size ? -size : 0;
    return i < 0 ? 0 : i < size ? i : size - 1;
  };
  return {address(int(below)), address(int(below) + 1), u - below};
}

template <class T, int Dimensions>
vec<T, 4> sample(const pixel_grid<Dimensions> &grid, void *first, image_sampler sampler,
                 const float (&coordinates)[Dimensions]) {
#pragma float_control(precise, on)
#pragma clang fp contract(off)
  pixel_pair pairs[Dimensions];
  int place[Dimensions];
  for (int d = 0; d < Dimensions; ++d) {
    pairs[d] = detail::pixels_at(coordinates[d], grid.sizes[d], sampler);
    place[d] = pairs[d].first;
  }
  if (sampler.filtering != filtering_mode::linear) return grid.template read<T>(first, place);

  float sums[4] = {};
#pragma nounroll
  for (int corner = 0; corner < 1 << Dimensions; ++corner) {
    float weight = 1;
    for (int d = 0; d < Dimensions; ++d) {
      const bool is_second = corner >> d & 1;
      place[d] = is_second ? pairs[d].second : pairs[d].first;
      weight *= is_second ? pairs[d].share : 1 - pairs[d].share;
    }
    // An infinite neighbour must not turn the colour at a pixel's centre into a NaN.
    if (weight == 0) continue;
    const auto colour = grid.template read<float>(first, place);
    for (int c = 0; c < 4; ++c) sums[c] += weight * colour[c];
  }
  vec<T, 4> mixed;
  for (int c = 0; c < 4; ++c) mixed[c] = detail::nearest_channel<T>(sums[c]);
  return mixed;
}
} // namespace calls

} // namespace sycl::detail
