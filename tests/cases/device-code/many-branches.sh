# A CPU kernel with thousands of branches, as an unrolled tile of complex products has, compiles and is right.
cat >main.cpp <<'END'
#include <sycl/sycl.hpp>

constexpr int steps = 1100;

int main() {
  sycl::queue q(sycl::cpu_selector_v);
  int *marks = sycl::malloc_shared<int>(steps, q), wrong = 0;
  std::fill_n(marks, steps, -1);
  q.parallel_for(steps, [=](std::size_t i) {
#pragma unroll
     for (int step = 0; step < steps; ++step)
       if ((i * 7 + step) % steps == 0) marks[step] = i;
   }).wait();
  for (int step = 0; step < steps; ++step) wrong += marks[step] < 0 || (marks[step] * 7 + step) % steps != 0;
  return wrong != 0;
}
END
attrcc -O2 -fsycl-targets=spir64_x86_64 main.cpp -o program
./program
echo ok
