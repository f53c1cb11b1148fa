// All that kernels use.
#pragma once
#include <sycl/kernel/copyable.hpp>
#include <sycl/kernel/index/range.hpp>
