// Overloads may differ in their constraints alone.
// compiles: no two declarations are of one function
// modes: 2020
// flags: -std=c++20
[[sycl::reqd_work_group_size(4)]] void f(auto x)
  requires(sizeof(x) == 1)
{}
[[sycl::reqd_work_group_size(8)]] void f(auto x)
  requires(sizeof(x) == 2)
{}
