// Devices, contexts, USM queries, kernel bundles and specialization constants.
#include "../check.hpp"
#include <sycl/sycl.hpp>

using namespace sycl;
constexpr specialization_id<int> factor(2);
class scale;
class ignore;

int main() {
  queue q;
  const device dev = q.get_device();
  CHECK(dev == device(default_selector_v) && dev == device::get_devices()[0] && dev.get_platform() == platform());
  CHECK(dev.has(aspect::gpu) == dev.is_gpu() && dev.has(aspect::fp64) && !dev.has(aspect::custom));
  CHECK(dev.get_info<info::device::device_type>() == (dev.is_gpu() ? info::device_type::gpu : info::device_type::cpu));
  CHECK(dev.get_info<info::device::atomic_memory_order_capabilities>().back() == memory_order::seq_cst);
  CHECK(dev.get_info<info::device::usm_shared_allocations>() == dev.has(aspect::usm_shared_allocations));
  const auto config = dev.get_info<info::device::double_fp_config>();
  CHECK(std::count(config.begin(), config.end(), info::fp_config::fma) == 1);
  CHECK(dev.get_info<info::device::max_work_item_sizes<1>>()[0] == dev.get_info<info::device::max_work_group_size>());
  CHECK(!dev.get_info<info::device::name>().empty() && dev.get_info<info::device::extensions>().empty());
  static_assert(all_devices_have_v<aspect::queue_profiling> && any_device_has_v<aspect::gpu> && !any_device_has_v<aspect::custom>);
  CHECK(all_devices_have_v<aspect::fp16> == (dev.get_backend() != backend::opencl));

  const context shared = q.get_context(), apart(dev);
  CHECK(shared == queue().get_context() && shared != apart);
  int *out = aligned_alloc_shared<int>(4096, 2, q);
  CHECK(std::uintptr_t(out) % 4096 == 0 && get_pointer_device(out, shared) == dev);
  CHECK(get_pointer_type(out + 1, shared) == usm::alloc::shared &&
        get_pointer_type(out + 2, shared) == usm::alloc::unknown);
  CHECK(get_pointer_type(out, apart) == usm::alloc::unknown);
  std::vector<short, usm_allocator<short, usm::alloc::host>> list(5, q);
  q.fill(list.data(), short(258), 4).wait();
  CHECK(list[3] == 258 && list[4] == 0);

  const auto result = [&](std::function<void(handler &)> prepare) {
    q.submit([&](handler &h) {
       prepare(h);
       h.parallel_for<scale>(nd_range<2>({1, 1}, {1, 1}),
                             [=](nd_item<2>, kernel_handler constants) [[sycl::reqd_work_group_size(1, 1)]] {
                               *out = 10 * constants.get_specialization_constant<factor>();
                             });
     }).wait();
    return *out;
  };
  auto input = get_kernel_bundle<scale, bundle_state::input>(shared);
  input.set_specialization_constant<factor>(7);
  const auto built = link(compile(input));
  CHECK(built.has_specialization_constant<factor>() && built.get_specialization_constant<factor>() == 7);
  CHECK(result([](handler &) {}) == 20);
  CHECK(result([](handler &h) { h.set_specialization_constant<factor>(3); }) == 30);
  CHECK(result([&](handler &h) { h.use_kernel_bundle(built); }) == 70);
  const auto empty = get_kernel_bundle<bundle_state::executable>(shared, std::vector<kernel_id>());
  CHECK_THROWS(errc::kernel_not_supported, result([&](handler &h) { h.use_kernel_bundle(empty); }));
  CHECK(built.get_kernel<scale>().get_info<info::kernel_device_specific::work_group_size>(dev) == 1);

  q.single_task<ignore>([](kernel_handler constants) { constants.get_specialization_constant<factor>(); });
  CHECK(get_kernel_bundle<ignore, bundle_state::input>(shared).has_specialization_constant<factor>());
  CHECK(join(std::vector<kernel_bundle<bundle_state::input>>()).empty());
  CHECK(get_kernel_ids().size() == 2 && get_kernel_id<scale>() != get_kernel_id<ignore>());
  free(out, q);
}
