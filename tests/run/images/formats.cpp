// Every format is read and written as each of the four colour types, on the host and in kernels, and held against
// OpenCL's conversion rules worked out in `double`.
#include "../check.hpp"

#include <random>
#include <sycl/sycl.hpp>

using namespace sycl;
using bytes = std::vector<unsigned char>;

enum kind { unorm, sint, unsigned_int, sfloat };
struct format {
  image_format name;
  kind is;
  int size;
  std::array<int, 4> order = {0, 1, 2, 3};
};
const format formats[] = {
    {image_format::r8g8b8a8_unorm, unorm, 1},
    {image_format::r16g16b16a16_unorm, unorm, 2},
    {image_format::r8g8b8a8_sint, sint, 1},
    {image_format::r16g16b16a16_sint, sint, 2},
    {image_format::r32b32g32a32_sint, sint, 4},
    {image_format::r8g8b8a8_uint, unsigned_int, 1},
    {image_format::r16g16b16a16_uint, unsigned_int, 2},
    {image_format::r32b32g32a32_uint, unsigned_int, 4},
    {image_format::r16b16g16a16_sfloat, sfloat, 2},
    {image_format::r32g32b32a32_sfloat, sfloat, 4},
    {image_format::b8g8r8a8_unorm, unorm, 1, {2, 1, 0, 3}},
};

double saturated(double value, double least, double most) {
  return std::isnan(value) ? 0 : std::clamp(std::nearbyint(value), least, most);
}
template <class T> double nearest(double value) {
  using limits = std::numeric_limits<T>;
  if constexpr (limits::is_integer) return saturated(value, limits::min(), limits::max());
  else return T(float(value));
}
bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

// The number that a channel holds, before a `unorm` one is scaled.
double stored(const format &f, const unsigned char *pixels, int pixel, int channel) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, pixels + (pixel * 4 + f.order[channel]) * f.size, f.size);
  if (f.is == sfloat) return f.size == 2 ? float(bit_cast<half>(std::uint16_t(bits))) : bit_cast<float>(bits);
  const double values = std::ldexp(1, 8 * f.size);
  return f.is == sint && bits >= values / 2 ? bits - values : bits;
}
double to_store(const format &f, double value) {
  const double values = std::ldexp(1, 8 * f.size);
  if (f.is == sfloat) return f.size == 2 ? nearest<half>(value) : nearest<float>(value);
  if (f.is == sint) return saturated(value, -values / 2, values / 2 - 1);
  return saturated(f.is == unorm ? float(value) * float(values - 1) : value, 0, values - 1);
}

constexpr int count = 601;
std::mt19937 numbers(1);

template <class T> std::vector<vec<T, 4>> awkward_colours() {
  std::vector<double> values = {0, 0.5, 1.5, 2.5, 65504, 65519, 65520, 0x1p-25, 0x1.8p-24, NAN, INFINITY, 1e30};
  for (int bits : {0, 7, 8, 15, 16, 31, 32})
    for (double step : {-1., -0.5, 0., 1.}) values.push_back(std::ldexp(1, bits) + step);
  for (int i = 0, made = values.size(); i < made; ++i) values.push_back(-values[i]);
  for (int i = 0; i < 255; ++i) values.push_back((i + 0.5) / 255), values.push_back((i * 257 + 0.5) / 65535);
  while (values.size() < 4 * count) values.push_back(std::ldexp(std::int32_t(numbers()), -int(numbers() % 34)));
  std::vector<vec<T, 4>> colours(count);
  for (int i = 0; i < 4 * count; ++i) colours[i / 4][i % 4] = T(nearest<T>(values[i]));
  return colours;
}

template <class T> void check(queue &q, const format &f, bool in_kernel) {
  using colour = vec<T, 4>;
  bytes from(1 + count * 4 * f.size), to(from.size());
  for (auto &byte : from) byte = numbers();
  std::iota(&from[1], &from[257], 0);
  const std::vector<colour> written = awkward_colours<T>();
  std::vector<colour> read(count);
  {
    // The pixels start at odd addresses.
    unsampled_image source(&from[1], f.name, range(count)), target(&to[1], f.name, range(count));
    if (in_kernel) {
      buffer in(written.data(), range(count));
      buffer out(read);
      q.submit([&](handler &h) {
        const auto reader = source.get_access<colour, access_mode::read>(h);
        const auto writer = target.get_access<colour, access_mode::write>(h);
        const accessor given(in, h, read_only);
        const accessor found(out, h, write_only);
        h.parallel_for(count, [=](id<1> i) { found[i] = reader.read(i), writer.write(i, given[i]); });
      });
    } else {
      const auto reader = source.get_host_access<const colour>();
      const auto writer = target.get_host_access<colour>();
      for (int i = 0; i < count; ++i) read[i] = reader.read(i), writer.write(i, written[i]);
    }
  }
  for (int i = 0; i < count; ++i)
    for (int c = 0; c < 4; ++c) {
      const double scale = f.is == unorm ? std::ldexp(1, 8 * f.size) - 1 : 1;
      CHECK(same(read[i][c], nearest<T>(stored(f, &from[1], i, c) / scale)));
      CHECK(same(stored(f, &to[1], i, c), to_store(f, written[i][c])));
    }
}

int main() {
  queue q;
  for (const format &f : formats)
    for (bool in_kernel : {false, q.get_device().has(aspect::image)}) {
      check<float>(q, f, in_kernel);
      check<half>(q, f, in_kernel);
      check<std::int32_t>(q, f, in_kernel);
      check<std::uint32_t>(q, f, in_kernel);
    }

  // A few values spelled out, in case the reference above shares a mistake with the library.
  bytes pixel(4);
  unsampled_image(pixel.data(), image_format::b8g8r8a8_unorm, range(1))
      .get_host_access<float4>()
      .write(0, {1.5f, 0.5f, -1.f, 0.2f});
  CHECK(pixel == bytes{0, 128, 255, 51});
  unsampled_image(pixel.data(), image_format::r8g8b8a8_sint, range(1))
      .get_host_access<int4>()
      .write(0, {300, -300, -1, 5});
  CHECK(pixel == bytes{127, 128, 255, 5});
}
