// vec, its swizzles, marray, half and bfloat16, on the host and in a kernel.
#define SYCL_SIMPLE_SWIZZLES
#include "shared.hpp"

using namespace sycl;

static_assert(sizeof(float3) == 16 && alignof(float3) == 16 && alignof(double16) == 64 && sizeof(mfloat3) == 12);
static_assert(std::is_trivially_copyable_v<half4> && std::is_trivially_copyable_v<mint2>);
static_assert(std::is_same_v<decltype(double2() < 1), long2> && std::is_same_v<decltype(mint2() < 1), mbool2>);
static_assert(std::is_same_v<decltype(half() * 2), half> && std::is_same_v<decltype(half() * 2.f), float>);
static_assert(std::is_same_v<decltype(vec{1.f, 2.f}), float2> && (int2(1, 2) * 3)[1] == 6);
struct foreign_half {
  constexpr operator float() const { return 1.5f; }
};
static_assert(std::is_same_v<cl_half, half> && cl_half8(foreign_half())[7] == 1.5f);
static_assert(std::is_same_v<cl_half4, half4> && std::is_same_v<cl_uchar16, uchar16>);
static_assert(!std::is_constructible_v<int4, int2, int> && !std::is_convertible_v<int, int4>);
static_assert(!std::is_assignable_v<decltype(std::declval<int2 &>().xx()), int2>);
static_assert(!std::is_invocable_v<std::modulus<>, float2, float2>);
static_assert(!std::is_convertible_v<mint2, int2> && std::is_invocable_v<std::modulus<>, marray<id<1>, 2>, id<1>>);

template <class V> bool same(const V &a, const V &b) { return all(a == b); }

void exercise(int one, int *failed) {
  int4 v{one, int2(2, 3), 4.0};
  EXPECT(same(v * 2 - v, v) && same(10 / v, int4(10, 5, 3, 2)) && same(v > 2, int4(0, 0, -1, -1)));
  v.wzyx() = v;
  EXPECT(same(v, int4(4, 3, 2, 1)));
  v.lo() += v.hi();
  v.odd().x() *= 10;
  ++v.zw();
  EXPECT(same(v, int4(6, 40, 3, 2)) && same<int3>(v.swizzle<3, 3, 0>() << 1, {4, 4, 12}));
  int memory[8] = {};
  v.store(1, memory);
  v.xy().load(3, memory);
  EXPECT(same(v, int4(3, 2, 3, 2)) && int(vec<int, 1>(7) + one) == 8);
  v += {1, 2, 3, 4};
  v.xy() *= {2, 3};
  EXPECT(same(v, int4(8, 12, 6, 6)));
  EXPECT(float2(float(one), -2.f).as<uint2>().y() == 0xc0000000);

  const float4 f = float4(1.5f, -1.5f, 2.5f, -0.2f) * one;
  EXPECT(same(f.convert<int>(), int4(2, -2, 2, 0)) && same(f.convert<int, rounding_mode::rte>(), int4(2, -2, 2, 0)));
  EXPECT(same(f.convert<int, rounding_mode::rtz>(), int4(1, -1, 2, 0)) && !f.convert<bool>()[3]);
  EXPECT(same(f.convert<int, rounding_mode::rtn>(), int4(1, -2, 2, -1)));
  const int2 large = int2(16777217, -2147483647) * one;
  EXPECT(same(large.convert<float, rounding_mode::rtp>(), float2(16777218.f, -2147483520.f)));
  EXPECT(same(large.convert<float, rounding_mode::rtz>(), float2(16777216.f, -2147483520.f)));
  EXPECT(same(large.convert<half, rounding_mode::rtz>(), half2(65504, -65504)));

  marray<double, 5> m{mdouble2(one, 2), 3, 4, 5};
  m *= m;
  EXPECT(same(m--, {1, 4, 9, 16, 25}) && m[4] == 24 && any(m == 8) && !all(m > 0));

  half h = 2048 * one;
  h += 1;
  EXPECT(h == 2048 && h + 3 == 2052 && bit_cast<std::uint16_t>(-half(one)) == 0xbc00);
  ext::oneapi::bfloat16 b = 256.f * float(one);
  EXPECT(b + 1 == 256 && b + 3 == 260);
}

int main(int argc, char **) {
  queue q;
  verdict result(q);
  int *failed = result.get();
  exercise(argc, failed);
  q.single_task([=] { exercise(argc, failed); });
}
