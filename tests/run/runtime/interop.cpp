// Work that a program puts on a queue's CUDA stream keeps its place among the queue's commands.
#include "../check.hpp"
#include <dlfcn.h>
#include <sycl/sycl.hpp>

constexpr auto cuda = sycl::backend::ext_oneapi_cuda;

int main() {
  sycl::queue queue;
  if (!queue.get_device().is_gpu()) {
    CHECK_THROWS(sycl::errc::backend_mismatch, sycl::get_native<cuda>(queue));
    CHECK_THROWS(sycl::errc::backend_mismatch, sycl::get_native<cuda>(queue.get_context()));
    return 0;
  }
  using set_words = int(unsigned long long address, unsigned value, std::size_t count, CUstream_st *stream);
  auto *set = reinterpret_cast<set_words *>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemsetD32Async"));
  constexpr std::size_t count = 1 << 24;
  CHECK(sycl::make_device<cuda>(sycl::get_native<cuda>(queue.get_device())) == queue.get_device());

  std::vector<unsigned> data(count, 1);
  {
    sycl::buffer<unsigned> buffer(data), other(1);
    const sycl::accessor unrequired(other);
    queue.submit([&](sycl::handler &group) {
      sycl::accessor words(buffer, group);
      group.host_task([=](sycl::interop_handle native) {
        CHECK(set(native.get_native_mem<cuda>(words), 20, count - 1, native.get_native_queue<cuda>()) == 0);
        CHECK_THROWS(sycl::errc::invalid, native.get_native_mem<cuda>(unrequired));
      });
    });
    sycl::queue().submit([&](sycl::handler &group) {
      sycl::accessor words(buffer, group);
      group.parallel_for(count, [=](std::size_t i) { ++words[i]; });
    });
  }
  CHECK(data[0] == 21 && data[count - 2] == 21 && data[count - 1] == 2);

  unsigned *pinned = sycl::malloc_host<unsigned>(count, queue);
  CHECK(set(reinterpret_cast<std::uintptr_t>(pinned), 7, count, sycl::get_native<cuda>(queue)) == 0);
  queue.wait();
  CHECK(pinned[count - 1] == 7);
  sycl::free(pinned, queue);
}
