// Capturing `this` unawares draws a warning; naming it, or copying the object, does not.
// modes: 2020
#include <sycl/sycl.hpp>
struct Solver {
  int *cells;
  void step(sycl::queue &q) {
    q.single_task([=] { *cells = 1; });  // warning
    q.single_task([this] { *cells = 2; });
    q.single_task([*this] { *cells = 3; });
    q.single_task([cells = cells] { *cells = 4; });
  }
};
void run(sycl::queue &q, Solver solver) { solver.step(q); }
