// What a kernel captures must be the same in every text.
// modes: 2020
#include <sycl/sycl.hpp>

#ifdef __SYCL_DEVICE_ONLY__
using real = float;
#define DEVICE(...) __VA_ARGS__
#define HOST(...)
#else
using real = int;
#define DEVICE(...)
#define HOST(...) __VA_ARGS__
#endif

struct Inner { real values[2]; };
struct Outer { char tag; Inner inner; };
struct Bits { unsigned low : DEVICE(3) HOST(4), high : 4; };
template <class T> struct Fill {
  T *out;
  void operator()() const { *out = 1; }
};

void launches(sycl::queue &q, int *out, int a, int b, Outer outer, Bits bits, Inner *shared) {
  q.single_task([=] { *out = a DEVICE(+b); });                   // error
  q.single_task([=] { HOST(*out = a - b;) DEVICE(*out = b - a;) }); // error
  q.single_task([=] { *out = outer.tag; });                      // error
  q.single_task([=] { *out = bits.high; });                      // error
  q.single_task(Fill<real>{nullptr});                            // error
  q.single_task([=] { shared->values[0] = 1; });                 // warning
}
