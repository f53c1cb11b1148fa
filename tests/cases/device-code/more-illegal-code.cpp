// Each of these is illegal on a device.
// modes: 2020
#include <sycl/sycl.hpp>
bool odd(int n);
bool even(int n) { return n == 0 || odd(n - 1); }  // error
bool odd(int n) { return n != 0 && even(n - 1); }  // error
int sum(int, ...) { return 0; }
int now();
const int started = now();
extern const int defined_elsewhere;
thread_local int own;
int counter;
constexpr int *counter_address[] = {&counter};
struct Member { static inline int count = 0; };
void launch(sycl::queue &q, int *v, int (*f)(int)) {
  q.single_task([=] { *v = even(*v); });
  q.single_task([=] { *v = f(1); });  // error
  q.single_task([=] { *v = sum(1, 2); });  // error
  q.single_task([=] { *v = started; });  // error
  q.single_task([=] { *v = defined_elsewhere; });  // error
  q.single_task([=] { *v = own; });  // error
  q.single_task([=] { *v = *counter_address[*v]; });  // error
  q.single_task([=] { *v = Member::count; });  // error
  q.single_task([=] { static int calls; *v = ++calls; });  // error
  q.single_task([=] { int sized[*v]; sized[0] = 1; *v = sized[0]; });  // error
  q.single_task([=] { *v = *v * 3.14L; });  // error
  q.single_task([=] { delete v; });  // error
  q.single_task([=] { std::free(v); });  // error
  q.single_task([=] { asm volatile("pause"); });  // error
  q.single_task([=] { std::abort(); });  // error
}
