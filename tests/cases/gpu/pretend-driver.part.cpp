// Stands in for NVIDIA's driver and its PTX compiler, as one sm_90 GPU that runs nothing. It notes what kind of code each
// launch was given, and holds back the compilation of special versions until the program lets it go on.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

static std::atomic<bool> is_held{true}, is_busy{false};
static std::atomic<int> compilations, functions;
static thread_local const char *launched;
static thread_local void *current;
static std::atomic<unsigned> width;
static std::atomic<size_t> next_address{size_t{1} << 40};
static thread_local int capture_mode;

struct Compiler {
  std::string text;
  int (*cancels)(void *, void *);
  void *payload;
};

static bool is_special(const char *text) { return std::strstr(text, ".reqntid"); }

extern "C" {
void let_go() { is_held = false; }
void set_busy(bool now) { is_busy = now; }
int compiled() { return compilations; }
int loaded() { return functions; }
const char *last_launch() { return launched; }
unsigned last_width() { return width; }

int nvPTXCompilerCreate(Compiler **made, size_t size, const char *text) { return *made = new Compiler{{text, size}}, 0; }
int nvPTXCompilerSetFlowCallback(Compiler *it, int (*cancels)(void *, void *), void *payload) {
  return it->cancels = cancels, it->payload = payload, 0;
}
int nvPTXCompilerCompile(Compiler *it, int, const char **) {
  if (std::getenv("NO_COMPILER")) return 4;
  for (; is_special(it->text.c_str()) && is_held; std::this_thread::yield())
    if (it->cancels(it->payload, nullptr)) return 9;
  return ++compilations, it->text.insert(0, "compiled "), 0;
}
int nvPTXCompilerGetCompiledProgramSize(Compiler *it, size_t *size) { return *size = it->text.size() + 1, 0; }
int nvPTXCompilerGetCompiledProgram(Compiler *it, char *out) { return std::strcpy(out, it->text.c_str()), 0; }
int nvPTXCompilerDestroy(Compiler **it) { return delete *it, 0; }

int cuModuleLoadDataEx(const char **module, const char *image, unsigned, void *, void *) {
  if (is_busy) std::abort(); // The real one would stall every thread until the kernels end.
  if (image[0] == 0x7f) return *module = "embedded", std::getenv("OLD_DRIVER") ? 200 : 0;
  return *module = is_special(image) ? "special" : std::strncmp(image, "compiled ", 9) ? "ptx" : "plain", 0;
}
int cuModuleGetFunction(const char **function, const char *module, const char *) { return *function = module, 0; }
int cuFuncGetAttribute(int *value, int) { return ++functions, *value = 1024, 0; }
int cuLaunchKernelEx(const unsigned *grid, const char *function) { return launched = function, width = *grid, 0; }

int cuDeviceTotalMem_v2(size_t *bytes) { return *bytes = size_t{1} << 34, 0; }
int cuMemAlloc_v2(size_t *start, size_t bytes) { return *start = next_address.fetch_add((bytes + 511) / 512 * 512), 0; }
int cuThreadExchangeStreamCaptureMode(int *mode) { return std::swap(*mode, capture_mode), 0; }
int cuStreamQuery() { return is_busy ? 600 : 0; }
int cuDriverGetVersion(int *version) { return *version = 12090, 0; }
int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceGetAttribute(int *value, int what) { return *value = what == 75 ? 9 : what == 76 ? 0 : 1024, 0; }
int cuDevicePrimaryCtxRetain(void **context) { return *context = &is_held, 0; }
int cuCtxGetCurrent(void **context) { return *context = current, 0; }
int cuCtxSetCurrent(void *context) { return current = context, 0; }
#define SUCCEEDS(name) int name() { return 0; }
SUCCEEDS(cuInit) SUCCEEDS(cuDeviceGet) SUCCEEDS(cuDeviceGetName) SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuCtxGetStreamPriorityRange) SUCCEEDS(cuStreamCreateWithPriority) SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamIsCapturing) SUCCEEDS(cuStreamDestroy_v2) SUCCEEDS(cuFuncSetAttribute) SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuMemsetD8Async) SUCCEEDS(cuPointerGetAttributes)
}
