// A pointer to a function is no function.
// modes: 2020
[[intel::num_simd_work_items(2)]] void (*p)(int);  // error
[[intel::num_simd_work_items(2)]] void (*a[2])(int);  // error
