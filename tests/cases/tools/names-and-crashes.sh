# Tools see a kernel's C++ name. A crash in one prints a line, and its signal then goes where it would have gone.
cat >main.cpp <<'H'
#include <sycl/sycl.hpp>
#include <csignal>
#include <sys/mman.h>
#include <unistd.h>
namespace ns {
template <class T> struct Divide {
  T *data;
  void operator()(sycl::id<2> i) const { data[2] = data[0] / (data[1] + (i[0] != 3 || i[1] != 0)); }
};
}
int *page;
void mend(int) { mprotect(page, 4096, PROT_READ | PROT_WRITE); }
// Goes a little deeper with each launch, until the kernel is the first to find no stack.
void descend(sycl::queue &q, int *data) {
  q.single_task<class Deep>([=] {
     volatile int array[3500];
     array[data[0]] = 1;
     data[1] = array[data[0]];
   }).wait();
  volatile char ballast[512] = {};
  if (!ballast[0]) descend(q, data);
  ballast[1] = 1;
}
int main(int, char **words) {
  const std::string what = words[1];
  page = (int *)mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (what == "handled") std::signal(SIGSEGV, [](int) { _exit(42); });
  if (what == "mended" || what == "host-mended") std::signal(SIGSEGV, mend);
  sycl::queue q{sycl::cpu_selector_v};
  int *data = sycl::malloc_shared<int>(3, q);
  data[0] = 0, data[1] = what != "divide";
  q.parallel_for(sycl::range<2>(5, 1), ns::Divide<int>{data}).wait();
  if (what == "deep") descend(q, data);
  if (what == "raised") std::raise(SIGSEGV);
  if (what == "host" || what == "host-mended") *(volatile int *)page = 1;
  q.parallel_for(sycl::nd_range<1>(1 << 16, 64), [to = page](sycl::nd_item<1> it) { to[it.get_local_id(0)] = 1; }).wait();
}
H
attrcc -O1 -save-temps main.cpp -o app
for names in "$(nm -C app)" "$(grep -a .entry main.ptx | c++filt)" "$(strings main.spirv-modules | c++filt)"; do
  for name in 'ns::Divide<int>(' '::Deep(' 'lambda::main_cpp_36<main::'; do grep -qF "$name" <<<"$names"; done
done

ulimit -c 0 -s 1024
ends() {
  local status=0
  { ./app $1 2>log || status=$?; } 2>/dev/null
  test $status = $2 -a "$(wc -l <log)" = $(($# - 2)) || { echo "$1 ended with $status:"; cat log; exit 1; }
  test -z "$3" || grep -qE "^attrcc: $3" log || { cat log; exit 1; }
}
line='SIGSEGV at address 0x[0-9a-f]+ in kernel .lambda at main.cpp:36:.*, launched at main.cpp:36:.* work-group'
ends plain 139 "$line"
ends handled 42 "$line"
ends mended 0 "$line"
ends divide 136 'SIGFPE in kernel ns::Divide<int>, launched at main.cpp:32:[0-9]+, in work-item \{3, 0\}$'
ends deep 139 'SIGSEGV .* in kernel Deep,'
ends host 139
ends raised 139
ends host-mended 0
echo ok
