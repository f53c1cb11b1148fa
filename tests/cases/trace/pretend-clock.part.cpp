// The stand-in for NVIDIA's driver, with events that take the host's time.
#include "../gpu/pretend-graphs.part.cpp"
#include <chrono>

using Time = std::chrono::steady_clock::time_point;

extern "C" {
int cuEventCreate(Time **event) { return *event = new Time, 0; }
int cuEventDestroy_v2(Time *event) { return delete event, 0; }
int cuEventRecord(Time *event) { return *event = std::chrono::steady_clock::now(), 0; }
int cuEventElapsedTime(float *milliseconds, Time *start, Time *end) {
  return *milliseconds = std::chrono::duration<float, std::milli>(*end - *start).count(), 0;
}
SUCCEEDS(cuEventQuery) SUCCEEDS(cuEventSynchronize)
}
