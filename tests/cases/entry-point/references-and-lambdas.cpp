// A lambda may be an entry point, and a reference parameter gives the kernel a copy of what it refers to.
// modes: 2020
// flags: -std=c++23
// prints: 3 12 25 7 1
#include <attrrt.h>

#include <cstdio>
#include <type_traits>

attrrt_queue *queue;
template <class Name, class... Args> void sycl_kernel_launch(const char *symbol, Args &&...args) {
  const void *addresses[] = {&args...};
  const attrrt_space space = {ATTRRT_RANGE, 1, {1}, {}, {}};
  attrrt_command *command = attrrt_command_begin(queue);
  if (attrrt_command_launch(command, symbol, &space, addresses, sizeof...(args)) || attrrt_command_submit(command, nullptr) ||
      attrrt_queue_wait(queue))
    std::puts(attrrt_error_message());
}

struct Pair { long first, second; };
[[clang::sycl_kernel_entry_point(struct Sum)]] void sum(long *out, const Pair &pair, int &&extra) {
  static_assert(std::is_same_v<decltype(pair), const Pair &> && std::is_same_v<decltype(extra), int &&>);
  *out = pair.first + pair.second + extra;
}
template <class Name, class Kernel, class... Args>
[[clang::sycl_kernel_entry_point(Name)]] void forward(Kernel &&kernel, Args &&...args) {
  kernel(static_cast<decltype(args)>(args)...);
}
[[clang::sycl_kernel_entry_point(struct Lost)]] void lost(long *out, int &count) { *out = ++count + 5; }  // warning

constexpr auto square = [] [[clang::sycl_kernel_entry_point(struct Square)]] (long *out, int x) static -> void { *out = x * x; };

int main() {
  const attrrt_device *device;
  if (attrrt_device_default(&device) || attrrt_queue_create(device, ATTRRT_IN_ORDER, {}, &queue)) return 1;
  long *out = static_cast<long *>(attrrt_allocate(device, &queue, ATTRRT_SHARED_MEMORY, 4 * sizeof(long), alignof(long)));
  sum(out, {1, 1}, 1);
  auto product = [out](const int &a, int &&b) { out[1] = a * b; };
  const int three = 3;
  forward<struct Product>(product, three, 4);
  square(out + 2, 5);
  int count = 1;
  lost(out + 3, count);
  std::printf("%ld %ld %ld %ld %d\n", out[0], out[1], out[2], out[3], count);
}
