// The enumerations that describe memory and access to it.
#pragma once

namespace sycl {

enum class access_mode : int { read, write, read_write, discard_write, discard_read_write, atomic };

enum class target : int {
  device,
  host_task,
  constant_buffer,
  local,
  host_buffer,
  // SYCL 1.2.1's targets for images. No accessor takes them: images have accessor classes of their own.
  image,
  host_image,
  image_array,
  global_buffer = device
};

namespace access {
using mode = access_mode;
using sycl::target;
enum class placeholder : int { false_t, true_t };
enum class address_space : int {
  global_space,
  local_space,
  constant_space,
  private_space,
  generic_space,
  // Parts of the global space.
  ext_intel_global_device_space,
  ext_intel_global_host_space
};
enum class decorated : int { no, yes, legacy };
enum class fence_space : int { local_space, global_space, global_and_local };
} // namespace access

using addrspace = access::address_space;
inline constexpr addrspace addrspace_global = addrspace::global_space;
inline constexpr addrspace addrspace_local = addrspace::local_space;
inline constexpr addrspace addrspace_private = addrspace::private_space;
inline constexpr addrspace addrspace_generic = addrspace::generic_space;

// The atomic built-ins take the values of these two enumerations.
enum class memory_order : int { relaxed, acquire, release, acq_rel, seq_cst };
enum class memory_scope : int { work_item, sub_group, work_group, device, system };

inline constexpr auto memory_order_relaxed = memory_order::relaxed;
inline constexpr auto memory_order_acquire = memory_order::acquire;
inline constexpr auto memory_order_release = memory_order::release;
inline constexpr auto memory_order_acq_rel = memory_order::acq_rel;
inline constexpr auto memory_order_seq_cst = memory_order::seq_cst;

inline constexpr auto memory_scope_work_item = memory_scope::work_item;
inline constexpr auto memory_scope_sub_group = memory_scope::sub_group;
inline constexpr auto memory_scope_work_group = memory_scope::work_group;
inline constexpr auto memory_scope_device = memory_scope::device;
inline constexpr auto memory_scope_system = memory_scope::system;

} // namespace sycl
