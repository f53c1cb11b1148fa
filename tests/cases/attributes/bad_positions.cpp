// After a parameter list or a return type, and on other statements and declarations, an attribute is an error.
void after_params() [[intel::kernel_args_restrict]] {}  // error
auto after_type() -> void [[intel::kernel_args_restrict]] {}  // error
[[intel::kernel_args_restrict]] int initialised(3);  // error
[[intel::kernel_args_restrict]] int copied(initialised);  // error
[[intel::kernel_args_restrict]] void (*pointer)();  // error
enum [[intel::kernel_args_restrict]] Colour {};  // error
using Alias [[intel::kernel_args_restrict]] = int;  // error
void body(int x) {
  [[intel::max_concurrency(1)]] if (x) {}  // error
  [[intel::max_concurrency(1)]] body(1);  // error
  [[intel::max_concurrency(1)]] {}  // error
  [[intel::kernel_args_restrict]] for (;;) {}  // error
  [[intel::max_concurrency(1)]] int local = 0;  // error
  auto f = []() -> void [[intel::kernel_args_restrict]] {};  // error
}
