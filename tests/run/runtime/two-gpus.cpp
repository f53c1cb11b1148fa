// Two GPUs: each queue keeps to its own, and buffers move between them by the shortest way. The program stands in for
// the driver: it has the driver's name, so the runtime finds it already loaded. Its work is done at once.
// flags: -rdynamic -Wl,-soname,libcuda.so.1
// not on OpenCL: it stands in for NVIDIA's driver
// not checked: the checker lists no GPU
#include "../check.hpp"
#include <sycl/sycl.hpp>

#include <cstring>
#include <map>
#include <string>

namespace {
// A context is the address of its GPU's entry here.
bool is_started[2];
thread_local void *current, *beneath;
// The size and GPU of each allocation of device memory. It is never destroyed, since the runtime may outlive it.
auto &allocations = *new std::map<const char *, std::pair<std::size_t, int>>;
int host_memory_gpu = -1;
// The copies so far, such as "H>0 0>1 " for one from the host to the first GPU and one from there to the second.
std::string copies;

int gpu_of(void *context) { return int(static_cast<bool *>(context) - is_started); }

char side(const char *address) {
  for (const auto &[start, found] : allocations)
    if (start <= address && address < start + found.first) return char('0' + found.second);
  return 'H';
}
} // namespace

extern "C" {
int cuInit(unsigned) { return 0; }
int cuDriverGetVersion(int *version) { return *version = 12040, 0; }
int cuDeviceGetCount(int *count) { return *count = 2, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char *name, int length, int) { return std::snprintf(name, length, "a GPU"), 0; }
int cuDeviceTotalMem_v2(std::size_t *bytes, int) { return *bytes = 1 << 30, 0; }
int cuDeviceGetAttribute(int *value, int, int) { return *value = 1024, 0; }
int cuDeviceCanAccessPeer(int *answer, int, int) { return *answer = 1, 0; }
int cuDevicePrimaryCtxRetain(void **context, int gpu) { return *context = &(is_started[gpu] = true), 0; }
int cuCtxGetCurrent(void **context) { return *context = current, 0; }
int cuCtxSetCurrent(void *context) { return current = context, 0; }
int cuCtxPushCurrent_v2(void *context) { return beneath = current, current = context, 0; }
int cuCtxPopCurrent_v2(void **) { return current = beneath, 0; }
int cuCtxEnablePeerAccess(void *, unsigned) { return 0; }

// A stream or an event is its context, and may be used only while that is current.
int cuStreamCreateWithPriority(void **stream, unsigned, int) { return *stream = current, 0; }
int cuStreamSynchronize(void *stream) { return CHECK(stream == current), 0; }
int cuStreamWaitEvent(void *stream, void *, unsigned) { return CHECK(stream == current), 0; }
int cuEventCreate(void **event, unsigned) { return *event = current, 0; }
int cuEventRecord(void *event, void *stream) { return CHECK(event == stream && stream == current), 0; }
int cuEventSynchronize(void *) { return 0; }

int cuMemAlloc_v2(char **address, std::size_t bytes) {
  *address = static_cast<char *>(std::aligned_alloc(4096, 4096));
  return allocations[*address] = {bytes, gpu_of(current)}, 0;
}
int cuMemHostAlloc(void **address, std::size_t, unsigned) {
  return *address = std::aligned_alloc(4096, 4096), host_memory_gpu = gpu_of(current), 0;
}
int cuMemFreeHost(void *address) { return std::free(address), 0; }
int cuPointerGetAttributes(unsigned, void *, unsigned **values, const char *address) {
  constexpr unsigned unknown = 0, device_memory = 2;
  return *values[0] = side(address) == 'H' ? unknown : device_memory, 0;
}
int cuMemsetD8Async(char *to, unsigned char value, std::size_t count, void *stream) {
  return CHECK(side(to) == '0' + gpu_of(stream)), std::memset(to, value, count), 0;
}
int cuMemcpyAsync(char *to, const char *from, std::size_t bytes, void *stream) {
  CHECK(stream == current);
  return copies += {side(from), '>', side(to), ' '}, std::memcpy(to, from, bytes), 0;
}
int cuMemcpyPeerAsync(char *to, void *target, const char *from, void *source, std::size_t bytes, void *stream) {
  CHECK(side(to) == '0' + gpu_of(target) && side(from) == '0' + gpu_of(source) && stream == target);
  return cuMemcpyAsync(to, from, bytes, stream);
}
}

using namespace sycl;
constexpr backend cuda = backend::ext_oneapi_cuda;

int main() {
  setenv("ONEAPI_DEVICE_SELECTOR", "cuda:*", 1);
  const std::vector<device> gpus = device::get_devices();
  CHECK(gpus.size() == 2);
  queue second(gpus[1]);
  const context shared = second.get_context();
  for (void *memory : {malloc_host(8, second), malloc_host(8, shared)}) {
    CHECK(memory && host_memory_gpu == 1 && get_pointer_device(memory, shared) == gpus[0]);
    free(memory, shared);
  }
  CHECK(gpu_of(get_native<cuda>(shared)) == 1 && !is_started[0]);
  queue first(gpus[0]);
  CHECK(first.get_context() == shared && gpu_of(get_native<cuda>(first.get_context())) == 0);

  // Fills a buffer on the first GPU and reads it on the second, and gives the copies that this took.
  const auto pass_on = [&](char value, bool host_reads_first) {
    buffer<char> data(16);
    copies.clear();
    first.submit([&](handler &h) { h.fill(accessor(data, h, write_only), value); });
    if (host_reads_first) CHECK(host_accessor(data, read_only)[15] == value);
    char seen[16] = {};
    second.submit([&](handler &h) { h.copy(accessor(data, h, read_only), seen); }).wait();
    CHECK(seen[0] == value && seen[15] == value);
    return copies;
  };
  CHECK(pass_on(1, false) == "0>1 1>H ");
  CHECK(pass_on(2, true) == "0>H H>1 1>H ");
  gpus[1].ext_oneapi_enable_peer_access(gpus[0]);
  CHECK(pass_on(3, true) == "0>H 0>1 1>H ");
}
