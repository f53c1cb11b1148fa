// Functions that Clang never emits are told apart by their text.
// compiles: no two declarations are of one function
// modes: 2020
namespace a {
struct T;
[[sycl::reqd_work_group_size(4)]] void f(T *);
}
namespace b {
struct T;
[[sycl::reqd_work_group_size(8)]] void f(T *);
}
struct A {
  [[sycl::reqd_work_group_size(4)]] void operator()(int) const;
  [[sycl::reqd_work_group_size(8)]] void operator()(long) const;
  [[sycl::reqd_work_group_size(4)]] void g() &;
  [[sycl::reqd_work_group_size(8)]] void g() &&;
  [[sycl::reqd_work_group_size(4)]] A();
  [[sycl::reqd_work_group_size(8)]] ~A();
  [[sycl::reqd_work_group_size(4)]] operator const int *();
  [[sycl::reqd_work_group_size(8)]] operator int *();
  [[sycl::reqd_work_group_size(4)]] void operator+(int);
  [[sycl::reqd_work_group_size(8)]] void operator-(int);
};
struct {
  [[sycl::reqd_work_group_size(4)]] void f() {}
} x;
struct {
  [[sycl::reqd_work_group_size(8)]] void f() {}
} y;
struct O {
  struct I;
  struct J;
};
struct O::I {
  [[sycl::reqd_work_group_size(4)]] void f() {}
};
struct O::J {
  [[sycl::reqd_work_group_size(8)]] void f() {}
};
