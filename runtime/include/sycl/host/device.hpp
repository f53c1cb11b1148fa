// Devices, platforms and device selectors.
#pragma once
#include <sycl/host/info.hpp>

namespace sycl {

namespace ext::oneapi {
enum class peer_access : int { access_supported, atomics_supported };
}

namespace detail {
template <class Selector>
inline constexpr bool is_selector = std::is_invocable_r_v<int, const Selector &, const device &>;

namespace calls {
template <class Selector> const attrrt_device *select_device(const Selector &selector);

inline const attrrt_device *device_at(std::size_t index) {
  const attrrt_device *found;
  check(attrrt_device_at(index, &found));
  return found;
}

inline const attrrt_device *platform_device_at(backend platform, std::size_t index) {
  const attrrt_device *found;
  check(attrrt_platform_device_at(int(platform), index, &found));
  return found;
}

inline const attrrt_device *default_device() {
  const attrrt_device *found;
  check(attrrt_device_default(&found));
  return found;
}

inline const attrrt_device *cpu_at(std::size_t index) {
  const attrrt_device *found;
  check(attrrt_device_cpu_at(index, &found));
  return found;
}
} // namespace calls
} // namespace detail

class device {
public:
  device() : device_(detail::default_device()) {}
  template <class DeviceSelector, __ATTRCC_IF(detail::is_selector<DeviceSelector>)>
  explicit device(const DeviceSelector &deviceSelector) : device_(detail::select_device(deviceSelector)) {}

  backend get_backend() const noexcept { return backend(attrrt_device_backend(device_)); }
  bool is_cpu() const { return !is_gpu(); }
  bool is_gpu() const {
    return info::device_type(query(info::device::device_type::__name).numbers[0]) == info::device_type::gpu;
  }
  bool is_accelerator() const { return false; }
  bool is_host() const { return false; }
  inline platform get_platform() const;

  template <class Param> detail::info_t<Param> get_info() const {
    static_assert(std::is_same_v<typename Param::__subject, device>, "the descriptor is not one of info::device");
    using result = detail::info_t<Param>;
    if constexpr (std::is_same_v<result, platform>) return detail::factory::make<result>(get_backend());
    else if constexpr (std::is_same_v<result, device>) detail::fail(errc::invalid, "the device is not a sub-device");
    else return detail::answer<result>::from(query(Param::__name));
  }
  __ATTRCC_NO_BACKEND_INFO

  bool has(aspect asp) const {
    attrrt_value aspects = query(info::device::aspects::__name);
    for (std::size_t i = 0; i < aspects.count; ++i)
      if (aspect(aspects.numbers[i]) == asp) return true;
    return false;
  }
  bool has_extension(const std::string &) const { return false; }

  bool ext_oneapi_architecture_is(ext::oneapi::experimental::architecture arch) const {
    return get_info<ext::oneapi::experimental::info::device::architecture>() == arch;
  }
  bool ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category category) const {
    return detail::family_of(get_info<ext::oneapi::experimental::info::device::architecture>()) == int(category);
  }

  bool ext_oneapi_can_access_peer(const device &peer,
                                  ext::oneapi::peer_access value = ext::oneapi::peer_access::access_supported) const {
    int can;
    detail::check(attrrt_peer_query(device_, peer.device_, value == ext::oneapi::peer_access::atomics_supported, &can));
    return can;
  }
  void ext_oneapi_enable_peer_access(const device &peer) const {
    detail::check(attrrt_peer_set(device_, peer.device_, 1));
  }
  void ext_oneapi_disable_peer_access(const device &peer) const {
    detail::check(attrrt_peer_set(device_, peer.device_, 0));
  }

  template <info::partition_property Prop, __ATTRCC_IF(Prop == info::partition_property::partition_equally)>
  std::vector<device> create_sub_devices(std::size_t) const { refuse_partition(); }
  template <info::partition_property Prop, __ATTRCC_IF(Prop == info::partition_property::partition_by_counts)>
  std::vector<device> create_sub_devices(const std::vector<std::size_t> &) const { refuse_partition(); }
  template <info::partition_property Prop, __ATTRCC_IF(Prop == info::partition_property::partition_by_affinity_domain)>
  std::vector<device> create_sub_devices(info::partition_affinity_domain) const { refuse_partition(); }

  static std::vector<device> get_devices(info::device_type type = info::device_type::all) {
    using enum_type = info::device_type;
    std::vector<device> devices;
    if (type == enum_type::automatic) devices.push_back(device());
    if (type == enum_type::all || type == enum_type::gpu)
      for (std::size_t i = 0; const attrrt_device *found = detail::device_at(i); ++i)
        if (type == enum_type::all || device(found).is_gpu()) devices.push_back(device(found));
    if (type == enum_type::cpu)
      for (std::size_t i = 0; const attrrt_device *found = detail::cpu_at(i); ++i) devices.push_back(device(found));
    return devices;
  }

  __ATTRCC_COMPARE_HANDLES(device)

private:
  friend detail::factory;
  friend detail::handles;
  explicit device(const attrrt_device *handle) : device_(handle) {}
  const attrrt_device *handle() const { return device_; }

  attrrt_value query(const char *name) const {
    attrrt_value value;
    detail::check(attrrt_device_query(device_, name, &value));
    return value;
  }
  [[noreturn]] static void refuse_partition() {
    detail::fail(errc::feature_not_supported, "the device cannot be partitioned");
  }

  const attrrt_device *device_;
};

// There is one platform for each back end.
class platform {
public:
  platform() : backend_(device().get_backend()) {}
  template <class DeviceSelector, __ATTRCC_IF(detail::is_selector<DeviceSelector>)>
  explicit platform(const DeviceSelector &deviceSelector) : backend_(device(deviceSelector).get_backend()) {}

  backend get_backend() const noexcept { return backend_; }
  bool is_host() const { return false; }

  std::vector<device> get_devices(info::device_type type = info::device_type::all) const {
    using enum_type = info::device_type;
    std::vector<device> devices;
    for (std::size_t i = 0; const attrrt_device *found = detail::platform_device_at(backend_, i); ++i) {
      const device member = detail::factory::make<device>(found);
      const enum_type own = member.is_gpu() ? enum_type::gpu : enum_type::cpu;
      if (type == own || type == enum_type::all || (type == enum_type::automatic && i == 0)) devices.push_back(member);
    }
    return devices;
  }

  template <class Param> detail::info_t<Param> get_info() const {
    static_assert(std::is_same_v<typename Param::__subject, platform>, "the descriptor is not one of info::platform");
    attrrt_value value;
    detail::check(attrrt_platform_query(int(backend_), Param::__name, &value));
    return detail::answer<detail::info_t<Param>>::from(value);
  }
  __ATTRCC_NO_BACKEND_INFO

  bool has(aspect asp) const {
    for (const device &member : get_devices())
      if (!member.has(asp)) return false;
    return true;
  }
  bool has_extension(const std::string &) const { return false; }

  inline context khr_get_default_context() const;
  inline context ext_oneapi_get_default_context() const;

  template <class Platform = platform> static std::vector<Platform> get_platforms() {
    std::vector<Platform> platforms;
    for (const device &found : device::get_devices())
      if (platforms.empty() || platforms.back() != found.get_platform()) platforms.push_back(found.get_platform());
    return platforms;
  }

  __ATTRCC_COMPARE_HANDLES(platform)

private:
  friend detail::factory;
  friend detail::handles;
  explicit platform(backend which) : backend_(which) {}
  backend handle() const { return backend_; }

  backend backend_;
};

inline platform device::get_platform() const { return detail::factory::make<platform>(get_backend()); }

// The base of SYCL 1.2.1's selectors.
class device_selector {
public:
  virtual ~device_selector() = default;
  virtual int operator()(const device &candidate) const = 0;
  device select_device() const { return device(*this); }
};

class default_selector : public device_selector {
public:
  int operator()(const device &candidate) const override { return candidate == device() ? 2 : candidate.is_gpu(); }
};
class cpu_selector : public device_selector {
public:
  int operator()(const device &candidate) const override { return candidate.is_cpu() ? 1 : -1; }
};
class gpu_selector : public device_selector {
public:
  int operator()(const device &candidate) const override {
#ifdef __attrcc_checker
    // Under -fsanitize=sycl the CPU is the only device, and stands in for a GPU.
    if (candidate.is_cpu()) return 0;
#endif
    return candidate.is_gpu() ? default_selector()(candidate) : -1;
  }
};
class accelerator_selector : public device_selector {
public:
  int operator()(const device &) const override { return -1; }
};

// These are functions so that they share one type, which programs choose between with `?:`.
inline int default_selector_v(const device &candidate) { return default_selector()(candidate); }
inline int cpu_selector_v(const device &candidate) { return cpu_selector()(candidate); }
inline int gpu_selector_v(const device &candidate) { return gpu_selector()(candidate); }
inline int accelerator_selector_v(const device &candidate) { return accelerator_selector()(candidate); }

namespace detail {

template <class List> struct aspect_filter {
  List wanted, denied;
  int operator()(const device &candidate) const {
    for (aspect each : wanted)
      if (!candidate.has(each)) return -1;
    for (aspect each : denied)
      if (candidate.has(each)) return -1;
    return default_selector_v(candidate);
  }
};

namespace calls {
template <class Class, class Selector> bool is_standard(const Selector &selector, int (&function)(const device &)) {
  if constexpr (std::is_same_v<std::decay_t<Selector>, decltype(&function)>) return +selector == &function;
  else return std::is_same_v<Selector, Class>;
}

template <class Selector> const attrrt_device *select_device(const Selector &selector) {
  // Listing every device starts every driver, which takes long; these choices can do without.
  if (detail::is_standard<default_selector>(selector, default_selector_v)) return default_device();
  if (detail::is_standard<cpu_selector>(selector, cpu_selector_v) && cpu_at(0)) return cpu_at(0);
  if (detail::is_standard<gpu_selector>(selector, gpu_selector_v) && device().is_gpu()) return default_device();

  const attrrt_device *best = nullptr;
  int best_score = -1;
  for (std::size_t i = 0; const attrrt_device *candidate = device_at(i); ++i) {
    int score = selector(factory::make<device>(candidate));
    if (score > best_score) best = candidate, best_score = score;
  }
  if (best) return best;
  std::string message = "no device suits the selector\n";
  fail(errc::runtime, message.append(attrrt_device_report()).c_str());
}
} // namespace calls

} // namespace detail

template <class List = std::vector<aspect>>
detail::aspect_filter<List> aspect_selector(const detail::non_deduced<List> &aspectList,
                                            const detail::non_deduced<List> &denyList = {}) {
  return {aspectList, denyList};
}
template <class... Aspects, __ATTRCC_IF((std::is_same_v<Aspects, aspect> && ...))>
auto aspect_selector(aspect first, Aspects... rest) { return sycl::aspect_selector({first, rest...}, {}); }
template <aspect... Aspects> auto aspect_selector() { return sycl::aspect_selector({Aspects...}, {}); }

template <aspect Aspect> struct any_device_has : std::bool_constant<detail::any_device_has(Aspect)> {};
template <aspect Aspect> struct all_devices_have : std::bool_constant<detail::all_devices_have(Aspect)> {};
template <aspect Aspect> inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect> inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

} // namespace sycl

template <> struct std::hash<sycl::device> : sycl::detail::hash_by_handle<sycl::device> {};
template <> struct std::hash<sycl::platform> : sycl::detail::hash_by_handle<sycl::platform> {};
