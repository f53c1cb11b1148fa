// A diagnostic's name turns it off, on, or into an error.
// modes: 2020
// flags: -Wno-deprecated-attribute -Werror=mismatched-attribute -Werror=repeated-attribute -Wattribute-compatibility
[[intel::ii(2)]] void quiet() {}
[[sycl::reqd_sub_group_size(32)]] void newer() {}  // warning
[[intel::max_concurrency(1), intel::max_concurrency(2)]] void twice() {}  // error
