// A scoped enum is no integer, and a size list is no pack.
enum class Scoped { one = 1 };
[[intel::num_simd_work_items(Scoped::one)]] void f() {}  // error
template <int... N> [[sycl::reqd_work_group_size(N...)]] void g() {}  // error
