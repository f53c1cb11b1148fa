// Sums of the products of bytes, which a GPU may do in one instruction, and sums that only look like those.
// flags: -O2
#include "../kernel/shared.hpp"

#include <random>

template <class Byte> int byte(unsigned word, int index) { return Byte(word >> 8 * index); }

template <class A, class B> int dot(unsigned a, unsigned b) {
  const auto x = sycl::vec<unsigned, 1>(a).as<sycl::vec<A, 4>>().template convert<int>();
  const auto y = sycl::vec<unsigned, 1>(b).as<sycl::vec<B, 4>>().template convert<int>();
  return x[0] * y[0] + y[1] * x[1] + x[2] * y[2] + x[3] * y[3];
}

using s8 = std::int8_t;
using u8 = std::uint8_t;
constexpr int forms = 13;

void compute(unsigned a, unsigned b, unsigned c, int *out) {
  out[0] = dot<s8, s8>(a, b);
  out[1] = dot<u8, u8>(a, b) + c;
  out[2] = c + dot<u8, s8>(a, b) + dot<s8, u8>(a, c);
  out[3] = dot<s8, s8>(a >> 4 & 0x0f0f0f0f, b) + dot<s8, s8>(a & 0x0f0f0f0f, c);
  out[4] = dot<u8, s8>(a >> 3 & 0x1f03ff71, c);
  out[5] = dot<u8, u8>(a & 0x0f7f01ff, a & 0xf0f3ff07);
  out[6] = dot<s8, s8>(a << 8, b) + dot<s8, u8>(c << 3, b >> 9);
  const int twice = dot<s8, s8>(b, c);
  out[7] = twice + twice + byte<s8>(b, 0) * byte<s8>(c, 0);
  const auto product = [=](int i, int j) { return byte<s8>(c, i) * byte<s8>(a, j); };
  out[8] = product(0, 0) + product(1, 1) + product(2, 2);
  out[9] = product(0, 1) + product(1, 0) + product(2, 2) + product(3, 3);
  out[10] = product(0, 0) + product(1, 1) - product(2, 2) + product(3, 3);
  out[11] = product(0, 0) + product(1, 1) + byte<u8>(c, 2) * byte<s8>(a, 2) + product(3, 3);
  out[12] = (b & 511) * (c & 255) + (b >> 8 & 255) * (c >> 8 & 255) + (b >> 16 & 255) * (c >> 16 & 255) + (b >> 24) * (c >> 24);
}

int main() {
  constexpr int count = 2000;
  sycl::queue q;
  const shared<unsigned> in(q, count + 2);
  const shared<int> out(q, count * forms);
  std::mt19937 random(1);
  for (int i = 0; i < count + 2; ++i) in[i] = random();
  q.parallel_for(count, [in = in.get(), out = out.get()](int i) { compute(in[i], in[i + 1], in[i + 2], out + i * forms); }).wait();
  for (int i = 0; i < count; ++i) {
    int expected[forms];
    compute(in[i], in[i + 1], in[i + 2], expected);
    CHECK(std::equal(expected, expected + forms, &out[i * forms]));
  }
}
