# gdb follows one work-item over a barrier, into a function of another file and back, in a file with a device pass.
cat >twice.cpp <<'H'
struct Pair { int a; float b[2]; };
SYCL_EXTERNAL int twice(int x, const Pair &pair) {
  int doubled = x * 2;
  return doubled + pair.a;
}
H
cat >main.cpp <<'H'
#include <sycl/sycl.hpp>
struct Pair { int a; float b[2]; };
SYCL_EXTERNAL int twice(int x, const Pair &pair);
struct Scale {
  int *data, by;
  void operator()(sycl::item<2> item) const {
    data[item.get_linear_id()] *= by;
  }
};
int main() {
  sycl::queue q{sycl::cpu_selector_v};
  int *out = sycl::malloc_shared<int>(256, q);
  Pair pair{3, {1.5f, 2.5f}};
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<int> tile(64, h);
     h.parallel_for(sycl::nd_range<2>({4, 64}, {1, 64}), [=](sycl::nd_item<2> it) {
       const int i = it.get_local_id(1);
       int mine[2] = {i, twice(i, pair)};
       tile[i] = mine[1];
       sycl::group_barrier(it.get_group());
#ifdef __SYCL_NATIVE_CPU__
       int other = tile[63 - i];
#else
       int other = 0;
#endif
       int next = sycl::shift_group_left(it.get_sub_group(), other);
       out[it.get_global_linear_id()] = next;
     });
   }).wait();
  q.parallel_for(sycl::range<2>(16, 16), Scale{out, 2}).wait();
  q.parallel_for(256, sycl::reduction(out, sycl::plus<int>()), [=](sycl::id<1> i, auto &sum) {
     int value = i[0] * 3;
     sum += value;
   }).wait();
  q.submit([&](sycl::handler &h) {
     h.parallel_for_work_group(sycl::range<1>(2), sycl::range<1>(4), [=](sycl::group<1> group) {
       int shared = 7 + group.get_group_id(0);
       group.parallel_for_work_item([&](sycl::h_item<1> item) {
         out[item.get_global_id(0)] = shared;
       });
     });
   }).wait();
}
H
# No condition calls a function, since gdb 13 abandons such a call if a thread starts meanwhile.
cat >commands <<'H'
tbreak main.cpp:18 if it.group_id[0] == 2 && it.local_id[1] == 6
tbreak main.cpp:7 if item.id_.values_[0] == 1 && item.id_.values_[1] == 2
tbreak main.cpp:33 if i.values_[0] == 9
tbreak main.cpp:39 if item.global_.id_.values_[0] == 5
run
print it
print pair
step
backtrace
finish
next
next
next
next
next
info locals
print tile[3]
continue
print by
print item.id_.values_
continue
print value
continue
print +shared
H
attrcc -g main.cpp twice.cpp -o app
gdb -q -batch -x commands ./app >log 2>&1 || { cat log; exit 1; }
has() { for text; do grep -qF -- "$text" log || { echo "no '$text' in:"; cat log; exit 1; }; done; }
has 'global_id = {2, 6}, static local_id = {0, 6}, static group_id = {2, 0}}' '= {a = 3, b = {1.5, 2.5}}'
has 'twice (x=6, pair=...) at twice.cpp:3' 'Value returned is $3 = 15'
# The backtrace leaves the work-item's stack, for that of the thread that waits or of one of the runtime's.
grep -q ' in start_thread ' log || has ' in main () at main.cpp:29'
has 'i = 6' 'mine = {6, 15}' 'other = 117' 'next = 115' ': 9' '$5 = 2' '$6 = {1, 2}' '$7 = 27' '$8 = 8'
test "$(grep -oP '^\d+(?=\t)' log | xargs)" = '18 3 18 19 20 22 26 27 7 33 39'
echo ok
