// The first declaration may have the attribute in any spelling.
// compiles: each is legal
// modes: 2020
__attribute__((reqd_work_group_size(1, 1, 2))) void g();
[[sycl::reqd_work_group_size(1, 1, 2)]] void g() {}
[[intel::reqd_sub_group_size(32)]] void h();
[[sycl::reqd_sub_group_size(32)]] void h() {}
