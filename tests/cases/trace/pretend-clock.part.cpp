// The stand-in for NVIDIA's driver, with addresses to allocate and with events that take the host's time.
#define cuDeviceTotalMem_v2 without_memory
#include "../gpu/pretend-graphs.part.cpp"
#undef cuDeviceTotalMem_v2
#include <chrono>

using Time = std::chrono::steady_clock::time_point;
static std::atomic<size_t> next_address{size_t{1} << 40};
static thread_local int capture_mode;

extern "C" {
int cuDeviceTotalMem_v2(size_t *bytes) { return *bytes = size_t{1} << 34, 0; }
int cuMemAlloc_v2(size_t *start, size_t bytes) { return *start = next_address.fetch_add((bytes + 511) / 512 * 512), 0; }
int cuThreadExchangeStreamCaptureMode(int *mode) { return std::swap(*mode, capture_mode), 0; }
int cuEventCreate(Time **event) { return *event = new Time, 0; }
int cuEventDestroy_v2(Time *event) { return delete event, 0; }
int cuEventRecord(Time *event) { return *event = std::chrono::steady_clock::now(), 0; }
int cuEventElapsedTime(float *milliseconds, Time *start, Time *end) {
  return *milliseconds = std::chrono::duration<float, std::milli>(*end - *start).count(), 0;
}
SUCCEEDS(cuEventQuery) SUCCEEDS(cuEventSynchronize)
}
