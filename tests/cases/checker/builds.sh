# The flag among other sanitizers, across files, in a library that is opened late, and in a path as people have them.
mkdir 'my café'
cat >'my café/store.cpp' <<'H'
#include <sycl/sycl.hpp>
SYCL_EXTERNAL void store(int *to, int i) { to[i] = i; }
H
cat >launch.cpp <<'H'
#include <sycl/sycl.hpp>
SYCL_EXTERNAL void store(int *to, int i);
extern "C" void launch(sycl::queue &q, int *p, int n) { q.parallel_for(n, [=](int i) { store(p, i); }).wait(); }
H
cat >main.cpp <<'H'
#include <dlfcn.h>
#include <sycl/sycl.hpp>
int main(int, char **arguments) {
  sycl::queue q;
  int *p = sycl::malloc_shared<int>(8, q);
  const auto launch = reinterpret_cast<void (*)(sycl::queue &, int *, int)>(dlsym(dlopen("./checked.so", RTLD_NOW), "launch"));
  for (int round = 0; round < 3; ++round) launch(q, p, std::atoi(arguments[1]));
  q.single_task([=] { p[0] = 5; }).wait();
  std::printf("%d %d\n", p[0], p[7]);
  sycl::free(p, q);
  return std::atoi(arguments[2]);
}
H
attrcc -fPIC -c -fsanitize=sycl,undefined -fsanitize-trap=all -fsycl-targets=nvptx64-nvidia-cuda 'my café/store.cpp' launch.cpp
attrcc -shared -fsanitize=sycl store.o launch.o -o checked.so
attrcc -fsanitize=sycl -fno-sanitize=all main.cpp -o app

test "$(./app 8 0 2>&1)" = '5 7'
status=0; ./app 9 0 >out 2>log || status=$?
test $status = 1
test "$(cat out)" = '5 7'
test "$(grep -c 'error: ' log)" = 1
grep -q '^my café/store.cpp:2:.*outside a shared allocation' log
grep -q 'called from launch.cpp:3:' log
# A failing status of the program's own is kept.
status=0; ./app 9 7 >out 2>log || status=$?
test $status = 7
echo ok
