# Both of Clang's kinds of coverage count a kernel's lines exactly, also those in a header, in another file's function and
# in a device's own text.
mkdir src
cat >src/helper.hpp <<'H'
inline int halve(int x) {
  return x / 2;
}
SYCL_EXTERNAL int far(int x);
H
cat >src/far.cpp <<'H'
SYCL_EXTERNAL int far(int x) {
  return x + 1;
}
H
cat >src/main.cpp <<'H'
#include <sycl/sycl.hpp>
#include "helper.hpp"
int main() {
  sycl::queue q{sycl::cpu_selector_v};
  int *out = sycl::malloc_shared<int>(100000, q);
  q.parallel_for(100000, [=](sycl::id<1> i) {
     if (i % 4 == 0)
       out[i] = halve(i);
#ifdef __SYCL_DEVICE_ONLY__
     for (int k = 0; k < 2; ++k) {}
#endif
     if (i > 100000)
       out[i] = 0;
   }).wait();
  q.parallel_for(7, [=](sycl::id<1> i) {
     out[i] = far(i);
   }).wait();
  return halve(out[0]);
}
H
has() { for text; do grep -qE -- "$text" report || { echo "no '$text' in:"; cat report; exit 1; }; done; }
build() { attrcc -fsycl-targets=spir64_x86_64 "$@" src/main.cpp src/far.cpp -o app && ./app; }

build -O1 -fprofile-instr-generate -fcoverage-mapping 2>log
test ! -s log
llvm-profdata-22 merge default.profraw -o merged
llvm-cov-22 export -format=lcov app -instr-profile merged >report 2>log
test ! -s log
has '^DA:5,1$' '^DA:7,100000$' '^DA:8,25000$' '^DA:13,0$' '^DA:16,7$' '^DA:2,25001$' '^DA:2,7$'

build --coverage
llvm-cov-22 gcov -t app-main.gcda >report
has ' 1: +5:' ' 100000: +7:' ' 25000: +8:' '#####: +13:' ' 25001: +2:'
llvm-cov-22 gcov -t app.kernels.gcda >report
has ' 7: +16:' ' 7: +2:'
echo ok
