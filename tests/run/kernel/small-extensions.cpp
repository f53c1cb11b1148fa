// Property lists, USM address spaces, the loads and stores of `vec`, and the free work-item queries.
#include "shared.hpp"

#include <vector>

namespace x = sycl::ext::oneapi::experimental;
using sycl::access::address_space, sycl::access::decorated;

struct flag_key : sycl::detail::property_key {};
struct level_key;
struct types_key;
inline constexpr x::property_value<flag_key> flag;
template <int N> inline constexpr x::property_value<level_key, std::integral_constant<int, N>> level;
template <class... T> inline constexpr x::property_value<types_key, T...> types;
struct amount : sycl::detail::property_key {
  constexpr amount(int n) : value(n) {}
  int value;
};
struct history {
  std::vector<int> values;
};
template <> struct x::is_property_key_of<flag_key, sycl::queue> : std::true_type {};

using constants = decltype(x::properties{flag, level<2>, types<int>});
static_assert(std::is_same_v<constants, decltype(x::properties{types<int>, flag, level<2>})>);
static_assert(std::is_same_v<constants, decltype(x::properties{level<2>, types<int>, flag})>);
static_assert(std::is_same_v<constants, decltype(x::properties{constants{}})>);
static_assert(!std::is_same_v<constants, decltype(x::properties{flag, level<3>, types<int>})>);
static_assert(std::is_same_v<x::empty_properties_t, decltype(x::properties{})>);
static_assert(std::is_empty_v<constants> && std::is_trivially_copyable_v<constants>);
static_assert(constants::has_property<flag_key>() && !constants::has_property<amount>());
static_assert(constants::get_property<level_key>().value == 2);
static_assert(constants::get_property<level_key>() == level<2> && level<2> != level<3>);
static_assert(std::is_same_v<decltype(constants::get_property<types_key>())::value_t, int>);
static_assert(x::is_property_list_v<constants> && !x::is_property_list_v<amount>);
static_assert(x::is_property_key_v<flag_key> && x::is_property_value_v<amount> && !x::is_property_value_v<int>);
static_assert(x::is_property_value_of_v<decltype(flag), sycl::queue> && !x::is_property_key_of_v<flag_key, int>);
static_assert(x::properties{level<1>, amount(7), flag}.get_property<amount>().value == 7);
static_assert(!sycl::is_device_copyable_v<decltype(x::properties{flag, history{}})>);

static_assert(std::is_constructible_v<sycl::raw_global_ptr<int>, sycl::ext::intel::raw_host_ptr<int>>);
static_assert(!std::is_convertible_v<sycl::ext::intel::raw_host_ptr<int>, sycl::raw_global_ptr<int>>);
static_assert(!std::is_constructible_v<sycl::ext::intel::decorated_device_ptr<int>, sycl::raw_local_ptr<float>>);
static_assert(sycl::range<3>{sycl::id(1, 2, 3)} == sycl::range(1, 2, 3));
static_assert(sycl::nd_range<2>().get_global_range().size() == 0);

void pointers(sycl::queue &q, int *failed) {
  float *host = sycl::malloc_host<float>(8, q);
  std::iota(host, host + 8, 0.f);
  sycl::buffer<float> buffer(4);
  const x::properties list{amount(5), level<2>};
  q.submit([&](sycl::handler &h) {
    sycl::accessor elements(buffer, h);
    sycl::local_accessor<float> scratch(8, h);
    h.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) {
      const sycl::ext::intel::raw_device_ptr<float> to(elements);
      const auto from = sycl::address_space_cast<address_space::ext_intel_global_host_space, decorated::no>(host);
      sycl::float4 v;
      v.load<address_space::ext_intel_global_host_space, decorated::no>(1, from);
      v.lo().load<address_space::global_space, decorated::legacy>(0, host);
      v.store<address_space::global_space, decorated::no>(0, sycl::raw_global_ptr<float>(to));
      sycl::float2 pair;
      pair.load(1, elements);
      pair.store(3, scratch);
      v.hi().load(3, scratch);
      v.odd().store(0, elements);
      EXPECT(list.get_property<amount>().value + list.get_property<level_key>().value == 7);
    });
  });
  const sycl::host_accessor result(buffer);
  CHECK(result[0] == 1 && result[1] == 7 && result[2] == 6 && result[3] == 7);
  sycl::free(host, q);
}

void queries(sycl::queue &q, int *failed) {
  q.parallel_for(sycl::range(3, 5, 70), [=](sycl::item<3> item) {
    EXPECT(x::this_id<3>() == item.get_id() && x::this_item<3>().get_range() == item.get_range());
    EXPECT(x::this_item<3>().get_linear_id() == item.get_linear_id());
  });
  q.parallel_for(sycl::nd_range<2>({6, 40}, {3, 20}), [=](sycl::nd_item<2> item) {
    namespace here = sycl::ext::oneapi::this_work_item;
    EXPECT(x::this_id<2>() == item.get_global_id() && x::this_nd_item<2>().get_local_id() == item.get_local_id());
    EXPECT(x::this_group<2>() == item.get_group() && x::this_sub_group() == item.get_sub_group());
    EXPECT(sycl::khr::this_group<2>() == here::get_work_group<2>());
    EXPECT(sycl::khr::this_nd_item<2>().get_global_id() == here::get_nd_item<2>().get_global_id());
    EXPECT(sycl::khr::this_sub_group().get_local_range() == here::get_sub_group().get_local_range());
  });
}

int main() {
  CHECK(x::properties{history{{1, 2}}, amount(1)}.get_property<history>().values.size() == 2);
  sycl::queue q;
  const verdict kernels(q);
  pointers(q, kernels.get());
  queries(q, kernels.get());
}
