# AddressSanitizer and UndefinedBehaviorSanitizer report a CPU kernel's faults at their lines, and nothing else.
cat >main.cpp <<'H'
#include <sycl/sycl.hpp>
int main(int count, char **words) {
  sycl::queue q{sycl::cpu_selector_v, [](sycl::exception_list) {}};
  const auto is = [&](std::string word) -> int { return word == words[1]; };
  const int over = is("over"), under = is("under"), beyond = is("buffer"), local = is("local"), own = is("private");
  const int wraps = is("wraps"), fails = is("fails");
  int *usm = sycl::malloc_device<int>(20, q), *other = sycl::malloc_device<int>(20, q);
  if (is("freed")) sycl::free(usm, q);
  sycl::buffer<int> buffer(20);
  const auto group = [&](sycl::handler &h) {
    sycl::accessor elements(buffer, h);
    sycl::local_accessor<int> tile(10, h), next(10, h);
    h.parallel_for(sycl::nd_range<1>(20, 10), [=](sycl::nd_item<1> it) {
      int array[4] = {}, *pointer = array, i = it.get_local_id(0), id = it.get_global_id(0);
      usm[id + over - under] = 1;
      elements[id + beyond] = 1;
      tile[i + local] = 1;
      next[i] = 2;
      sycl::group_barrier(it.get_group());
      assert(!fails || i != 5);
      other[id] = pointer[3 + own];
      other[id] += INT_MAX - 2 + wraps + next[9 - i];
    });
  };
  q.submit(group).wait_and_throw();
  sycl::free(usm, q), sycl::free(other, q);
  std::puts("went on");
}
H
attrcc -g -fsanitize=address,undefined -save-temps main.cpp -o app
grep -q entry main.ptx
if grep -E '__(a|ub)san' main.ptx main.spirv-modules; then exit 1; fi
for word in none fails; do
  ./app $word >out 2>log
  test ! -s log
done
finds() {
  if ./app $1 2>log; then exit 1; fi
  grep -q "SUMMARY: AddressSanitizer: $2 .*main.cpp:$3:" log || { cat log; exit 1; }
}
finds over heap-buffer-overflow 15
finds under heap-buffer-overflow 15
finds freed heap-use-after-free 15
finds buffer heap-buffer-overflow 16
finds local heap-buffer-overflow 17
finds private stack-buffer-overflow 21
./app wraps >out 2>log
grep -q '^main.cpp:22:.*signed integer overflow' log
grep -q 'went on' out

# A shift ends the program at a trap, and an overflow with a report.
sed -i 's/other.id. = pointer.3 + own./other[id] = 0 << 32 * own/' main.cpp
attrcc -O2 -fsanitize=undefined -fno-sanitize-recover=all -fsanitize-trap=shift -fsycl-targets=spir64_x86_64 main.cpp -o app
./app none >out
./app wraps >out 2>log || status=$?
test "$status" = 1 -a ! -s out
grep -q '^main.cpp:22:.*signed integer overflow' log
{ ./app private 2>log || status=$?; } 2>/dev/null
test "$status" = 132
grep -q '^attrcc: SIGILL in kernel (lambda at main.cpp:13:' log
echo ok
