// All that kernels use.
#pragma once
#include <sycl/kernel/entry.hpp>
#include <sycl/kernel/ext/bfloat16.hpp>
#include <sycl/kernel/ext/oneapi.hpp>
#include <sycl/kernel/group/joint.hpp>
#include <sycl/kernel/math/geometric.hpp>
#include <sycl/kernel/memory/atomic.hpp>
#include <sycl/kernel/memory/span.hpp>
#include <sycl/kernel/reduction/reduction.hpp>
#include <sycl/kernel/stream.hpp>
#include <sycl/kernel/types/marray.hpp>
#include <sycl/kernel/types/scalars.hpp>
#include <sycl/kernel/types/vec.hpp>
