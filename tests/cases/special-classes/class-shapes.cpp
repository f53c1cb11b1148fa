// Special classes may be nested, derived from, and held in tuples and arrays of any rank.
// modes: 2020
// prints: 1 2 3 4 5 6 7 8 9
#include <sycl/sycl.hpp>
#include <tuple>
#define SPECIAL [[clang::sycl_special_class]]
struct SPECIAL A {
  int n, m = 0;
  void __init(int v) noexcept { m = v; }
};
template <class T> struct SPECIAL B {
  T n, m{};
  void __init(const T &v);
};
template <class T> void B<T>::__init(const T &v) { m = v; }
struct C : A {
  int extra;
};
struct SPECIAL Z {
  int m = 0;
  void __init() { m = 4; }
};
struct SPECIAL Anon {
  int n, m;
  void __init(int v) { m = v; }
};
struct Outer {
  struct SPECIAL In;
};
struct Outer::In {
  static int s;
  using X = int;
  int n, m;
  void __init(int v = 0) & { m = v; }
};
struct SPECIAL E : A {};
int main() {
  sycl::queue q;
  int *v = sycl::malloc_shared<int>(9, q);
  A a{1};
  B<long> b{2};
  C c{{3}, 0};
  Z z;
  Anon an{5};
  Outer::In in{6};
  std::tuple<char, A> t{'a', A{7}};
  A grid[2][2] = {};
  grid[1][0].n = 8;
  E e{{9}};
  q.single_task([=] {
     v[0] = a.m;
     v[1] = b.m;
     v[2] = c.m;
     v[3] = z.m;
     v[4] = an.m;
     v[5] = in.m;
     v[6] = std::get<1>(t).m;
     v[7] = grid[1][0].m;
     v[8] = e.m;
   }).wait();
  for (int i = 0; i < 9; ++i) std::printf(i ? " %d" : "%d", v[i]);
  std::puts("");
}
