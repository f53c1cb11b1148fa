// C++20's template parameters and constraints do not hide a lambda or a function.
// modes: 2020
// flags: -std=c++20
// kernel A: reqd_work_group_size(4)
// kernel B: max_concurrency(1)
// kernel C: max_concurrency(2)
// kernel D: max_concurrency(3)
// kernel E: max_concurrency(4)
// kernel F: max_concurrency(5)
// kernel G: max_concurrency(6)
// kernel H: max_concurrency(8)
template <class N, class... A> void sycl_kernel_launch(const char *, A...) {}
template <class N, class K> [[clang::sycl_kernel_entry_point(N)]] void launch(K k) { k(); }
template <class T>
concept Any = true;
consteval int six() { return 6; }
struct P {
  template <class T = int>
    requires Any<T>
  [[intel::max_concurrency(2)]] void operator()() const
    requires(sizeof(T) > 1)
  {}
};
struct Cfg {
  int n;
};
template <Cfg c> struct Q {
  [[intel::max_concurrency(c.n)]] void operator()() const {}
};
void f() {
  launch<class A>([]<class T = int>() [[sycl::reqd_work_group_size(sizeof(T))]] {});
  launch<class B>([]<class T = int>
                    requires Any<T>
                  () [[intel::max_concurrency(1)]] {});
  launch<class C>(P());
  launch<class D>([]<int N = 3> [[intel::max_concurrency(N)]] () {});
  launch<class E>([](auto... x) noexcept(sizeof...(x) == 0) [[intel::max_concurrency(4)]] -> void
                    requires true
                  {});
  launch<class F>(Q<Cfg{5}>());
  launch<class G>([]() constexpr [[intel::max_concurrency(six())]] {});
  launch<class H>(decltype([]() [[intel::max_concurrency(8)]] {})());
}
