// A marked class may inherit its operator, be local or a template, or be defined later.
// compiles: each is legal
// modes: 2020
// flags: -std=c++20
struct B {
  void operator()() const {}
};
struct [[sycl::kernel]] D : B {};
struct [[sycl::kernel]] U : private B {
  using B::operator();
};
struct [[sycl::kernel]] N final {
  auto operator()(int) const noexcept {}
};
template <class T> struct [[sycl::kernel]] T1 {
  T x;
  void operator()() const { T y = x; }
};
T1<int> t;
struct [[sycl::kernel]] Out {
  void operator()() const;
};
void Out::operator()() const {}
void f() {
  struct [[sycl::kernel]] L {
    void operator()() const {}
  };
}
class [[using sycl: kernel]] alignas(8) P {
public:
  void operator()() const {}
};
struct [[sycl::kernel]] Fwd;
namespace other {
struct Fwd {
  int n;
};
}
struct Fwd {
  void operator()() const {}
};
constexpr D d{};
static_assert(__is_aggregate(D) && __is_trivially_copyable(D));
template <class T> struct [[sycl::kernel]] R {
  void operator()() const
    requires(sizeof(T) > 1)
  {}
};
R<int> r;
