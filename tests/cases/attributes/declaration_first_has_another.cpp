// Each sycl:: attribute must be on the first declaration, whatever others are.
// modes: 2020
[[sycl::reqd_sub_group_size(32)]] void step();
[[sycl::reqd_sub_group_size(32), sycl::work_group_size_hint(4)]] void step() {}  // error
