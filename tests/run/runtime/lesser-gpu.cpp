// A GPU that is older than the program's code, and that has no shared memory. The program stands in for the driver:
// it has the driver's name, so the runtime finds it already loaded.
// flags: -rdynamic -Wl,-soname,libcuda.so.1
// not on OpenCL: it stands in for NVIDIA's driver
// not checked: the checker lists no GPU
#include "../check.hpp"
#include <sycl/sycl.hpp>

extern "C" {
int cuInit(unsigned) { return 0; }
int cuDriverGetVersion(int *version) { return *version = 12040, 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char *name, int length, int) { return std::snprintf(name, length, "a GPU"), 0; }
int cuDeviceTotalMem_v2(std::size_t *bytes, int) { return *bytes = 1 << 30, 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  constexpr int major = 75, minor = 76, managed_memory = 83;
  *value = attribute == major ? (device ? 8 : 6) : attribute == minor || attribute == managed_memory ? 0 : 1024;
  return 0;
}
int cuDevicePrimaryCtxRetain(void **context, int) { return *context = context, 0; }
int cuCtxGetCurrent(void **context) { return *context = nullptr, 0; }
int cuCtxSetCurrent(void *) { return 0; }
int cuStreamCreateWithPriority(void **stream, unsigned, int) { return *stream = stream, 0; }
}

using namespace sycl;
class idle;

int main(int argc, char **argv) {
  setenv("ONEAPI_DEVICE_SELECTOR", argc > 1 ? argv[1] : "*:*", 1);
  const std::vector<device> gpus = device::get_devices(info::device_type::gpu);
  if (argc > 1) return CHECK(gpus.size() == 1 && device().is_cpu()), 0;
  CHECK(std::system((argv[0] + std::string(" '!cuda:1'")).c_str()) == 0);
  CHECK(gpus.size() == 2 && device() == gpus[1] && device(gpu_selector_v) == gpus[1]);
  CHECK(!is_compatible<idle>(gpus[0]) && is_compatible<idle>(gpus[1]));
  queue old(gpus[0]);
  CHECK_THROWS(errc::kernel_not_supported, old.single_task<idle>([] {}));

  queue q;
  CHECK(!q.get_device().has(aspect::usm_shared_allocations));
  CHECK_THROWS(errc::feature_not_supported, malloc_shared<int>(1, q));
  CHECK_THROWS(errc::feature_not_supported, malloc_shared(0, q.get_device(), q.get_context()));
  CHECK_THROWS(errc::feature_not_supported, aligned_alloc_shared(64, 64, q));
  CHECK_THROWS(errc::feature_not_supported, malloc(8, q, usm::alloc::shared));
  CHECK_THROWS(errc::feature_not_supported, usm_allocator<int, usm::alloc::shared>{q});
}
