// What a GPU has no single instruction or driver call for.
#include "../check.hpp"

#include <array>
#include <cmath>
#include <sycl/sycl.hpp>
#include <vector>

sycl::queue queue{sycl::property::queue::in_order{}};

void conversions() {
  struct sample {
    __int128 whole, back;
    double wide;
    float narrow;
  };
  constexpr int count = 250;
  sample *samples = sycl::malloc_shared<sample>(count, queue);
  // Each is just over halfway between two floats, if it is long enough to need rounding.
  for (int i = 0; i < count; ++i) samples[i].whole = (((__int128(0x1000001) << 100) >> i / 2) + 1) * (i % 2 ? -1 : 1);
  queue
      .parallel_for(sycl::range<1>(count),
                    [=](sycl::id<1> i) {
                      samples[i].wide = double(samples[i].whole);
                      samples[i].narrow = float(samples[i].whole);
                      samples[i].back = __int128(samples[i].wide * 1.5);
                    })
      .wait();
  for (const sample *s = samples; s < samples + count; ++s)
    CHECK(s->wide == double(s->whole) && s->narrow == float(s->whole) && s->back == __int128(s->wide * 1.5));
  sycl::free(samples, queue);
}

void exact_maths() {
  float *x = sycl::malloc_shared<float>(4, queue);
  x[0] = 1e20f, x[1] = 2.5f, x[2] = 1e-40f, x[3] = 0.49999997f;
  const auto apply = [](float *x) {
    int exponent;
    x[0] = std::fmod(x[0], 7.0f);
    x[1] = float(std::lround(x[1]) + 10 * std::lrint(x[1]));
    x[2] = std::frexp(std::sqrt(x[2]), &exponent);
    x[3] = std::round(x[3]) + exponent;
  };
  float expected[4] = {x[0], x[1], x[2], x[3]};
  apply(expected);
  queue.single_task([=] { apply(x); }).wait();
  CHECK(std::equal(x, x + 4, expected));
  sycl::free(x, queue);
}

template <std::size_t Size> void fill(std::size_t shift, std::size_t count) {
  std::array<char, Size> pattern;
  for (std::size_t i = 0; i < Size; ++i) pattern[i] = char(i + 1);
  std::vector<char> bytes(shift + Size * count + 1);
  char *memory = sycl::malloc_device<char>(bytes.size(), queue);
  queue.memset(memory, 0, bytes.size());
  queue.fill(memory + shift, pattern, count);
  queue.copy(memory, bytes.data(), bytes.size()).wait();
  for (std::size_t i = 0; i < bytes.size(); ++i)
    CHECK(bytes[i] == (i < shift || i + 1 == bytes.size() ? 0 : pattern[(i - shift) % Size]));
  sycl::free(memory, queue);
}

int main() {
  conversions();
  exact_maths();
  for (const std::size_t shift : {0, 1}) {
    fill<2>(shift, 1001), fill<3>(shift, 1), fill<4>(shift, 1001), fill<8>(shift, 100'003), fill<100>(shift, 1001);
  }
}
