// Every sampler, in one to three dimensions and with padded rows and slices, on the host and in kernels, against the
// formulas of OpenCL's "Image Addressing and Filtering".
#include "../check.hpp"

#include <random>
#include <sycl/sycl.hpp>

using namespace sycl;
using mode = addressing_mode;
constexpr auto normalized = coordinate_normalization_mode::normalized;
constexpr auto unnormalized = coordinate_normalization_mode::unnormalized;
constexpr auto floats = image_format::r32g32b32a32_sfloat;

struct taps {
  int i0, i1;
  double a;
};

taps reference(float s, int w, image_sampler sampler) {
#pragma clang fp contract(off)
  const bool linear = sampler.filtering == filtering_mode::linear;
  if (sampler.addressing == mode::repeat) s = s - std::floor(s);
  if (sampler.addressing == mode::mirrored_repeat) s = std::fabs(s - 2 * std::rint(0.5f * s));
  const float u = (sampler.coordinate == normalized ? s * w : s) - (linear ? 0.5f : 0);
  int i0 = std::floor(u), i1 = i0 + 1;
  if (sampler.addressing == mode::repeat) i0 = (i0 + w) % w, i1 %= w;
  else if (sampler.addressing != mode::clamp) i0 = std::clamp(i0, 0, w - 1), i1 = std::clamp(i1, 0, w - 1);
  return {i0, i1, linear ? u - std::floor(u) : 0};
}

std::mt19937 numbers(2);

template <int D, class Coordinates> Coordinates first_of(float4 all) {
  if constexpr (D == 1) return all[0];
  else if constexpr (D == 2) return {all[0], all[1]};
  else return all;
}

template <int D> void check(queue &q, range<D> sizes, image_sampler sampler) {
  using coordinates = std::conditional_t<D == 1, float, vec<float, D == 2 ? 2 : 4>>;
  constexpr int count = 203;
  int extent[3] = {1, 1, 1};
  for (int d = 0; d < D; ++d) extent[d] = sizes[d];
  const std::size_t row = extent[0] + 2, slice = row * extent[1] + 3;
  std::vector<float4> pixels(slice * extent[2]);
  for (float4 &pixel : pixels)
    for (int c = 0; c < 4; ++c) pixel[c] = numbers() % 1000 / 100.f;

  // Half lie on the pixels' edges and centres. They reach two sizes out, where the sampler allows that.
  std::vector<float4> places(count, float4(0.5f));
  for (int i = 0; i < count; ++i)
    for (int d = 0; d < D; ++d) {
      const int steps = i % 2 ? 2 : 1009, whole = extent[d] * steps;
      const int at = sampler.addressing == mode::none ? numbers() % whole : int(numbers() % (5 * whole)) - 2 * whole;
      places[i][d] = float(at) / (sampler.coordinate == normalized ? whole : steps);
    }
  if (sampler.coordinate == normalized && sampler.addressing != mode::none) places[0][0] = -1e-10f;

  auto image = [&] {
    if constexpr (D == 1) return sampled_image(pixels.data(), floats, sampler, sizes);
    else if constexpr (D == 2) return sampled_image(pixels.data(), floats, sampler, sizes, range(row * 16));
    else return sampled_image(pixels.data(), floats, sampler, sizes, range(row * 16, slice * 16));
  }();

  std::vector<float4> on_host(count), in_kernel(count);
  for (int i = 0; i < count; ++i) {
    on_host[i] = image.template get_host_access<float4>().read(first_of<D, coordinates>(places[i]));
    taps t[3] = {};
    for (int d = 0; d < D; ++d) t[d] = reference(places[i][d], extent[d], sampler);
    for (int c = 0; c < 4; ++c) {
      const auto at = [&](int x, int y, int z) -> double {
        const bool inside = x >= 0 && x < extent[0] && y >= 0 && y < extent[1] && z >= 0 && z < extent[2];
        return inside ? pixels[x + y * row + z * slice][c] : 0;
      };
      const auto in_row = [&](int y, int z) { return (1 - t[0].a) * at(t[0].i0, y, z) + t[0].a * at(t[0].i1, y, z); };
      const auto in_slice = [&](int z) { return (1 - t[1].a) * in_row(t[1].i0, z) + t[1].a * in_row(t[1].i1, z); };
      const double expected = (1 - t[2].a) * in_slice(t[2].i0) + t[2].a * in_slice(t[2].i1);
      CHECK(std::fabs(on_host[i][c] - expected) <= (sampler.filtering == filtering_mode::linear ? 1e-5 : 0));
    }
  }

  if (!q.get_device().has(aspect::image)) return;
  {
    buffer in(places), out(in_kernel);
    q.submit([&](handler &h) {
      const sampled_image_accessor<float4, D> reader(image, h);
      const accessor given(in, h, read_only);
      const accessor found(out, h, write_only);
      h.parallel_for(count, [=](id<1> i) { found[i] = reader.read(first_of<D, coordinates>(given[i])); });
    });
  }
  CHECK(std::memcmp(on_host.data(), in_kernel.data(), count * sizeof(float4)) == 0);
}

template <class Colour, class Stored>
auto red_at(float x, std::vector<Stored> reds, image_format format, image_sampler sampler) {
  std::vector<Stored> pixels;
  for (Stored red : reds) pixels.insert(pixels.end(), 4, red);
  sampled_image image(pixels.data(), format, sampler, range(reds.size()));
  return image.template get_host_access<Colour>().read(x)[0];
}

int main() {
  queue q;
  for (mode addressing : {mode::mirrored_repeat, mode::repeat, mode::clamp_to_edge, mode::clamp, mode::none})
    for (auto coordinate : {normalized, unnormalized})
      for (auto filtering : {filtering_mode::nearest, filtering_mode::linear}) {
        const image_sampler sampler = {addressing, coordinate, filtering};
        // No coordinate leads outside the image's memory.
        for (float wild : {NAN, INFINITY, -INFINITY, 1e30f, -1e30f, 0x1p31f}) {
          const float red = red_at<float4, float>(wild, {7, 7, 7}, floats, sampler);
          CHECK(red == (addressing == mode::clamp ? 0 : 7));
        }
        if (coordinate == unnormalized && (addressing == mode::repeat || addressing == mode::mirrored_repeat)) continue;
        check(q, range(1), sampler);
        check(q, range(7), sampler);
        check(q, range(5, 3), sampler);
        check(q, range(4, 3, 2), sampler);
      }

  const image_sampler mixing = {mode::clamp, unnormalized, filtering_mode::linear};
  CHECK(red_at<float4, float>(0.75f, {4, 8}, floats, mixing) == 5);
  CHECK(red_at<float4, float>(2, {4, 8}, floats, mixing) == 4);
  CHECK(red_at<float4, float>(0.5f, {4, INFINITY}, floats, mixing) == 4);
  CHECK(red_at<half4, std::uint8_t>(1, {0, 255}, image_format::r8g8b8a8_unorm, mixing) == 0.5f);
  CHECK(red_at<int4, std::int16_t>(1, {-10, -5}, image_format::r16g16b16a16_sint, mixing) == -8);

  const image_sampler repeating = {mode::repeat, unnormalized, filtering_mode::nearest};
  const image_sampler mirroring = {mode::mirrored_repeat, unnormalized, filtering_mode::nearest};
  constexpr auto words = image_format::r32b32g32a32_uint;
  CHECK(red_at<uint4, std::uint32_t>(-2.5f, {0xfffffffe, 2, 3}, words, repeating) == 0xfffffffe);
  CHECK(red_at<uint4, std::uint32_t>(3.5f, {1, 2, 3}, words, mirroring) == 3);
}
