// All that kernels use and that needs nothing of the host API.
#pragma once
#include <sycl/kernel/ext/all.hpp>
#include <sycl/kernel/group/hierarchical.hpp>
#include <sycl/kernel/group/joint.hpp>
#include <sycl/kernel/math/geometric.hpp>
#include <sycl/kernel/memory/atomic.hpp>
#include <sycl/kernel/memory/span.hpp>
#include <sycl/kernel/types/marray.hpp>
#include <sycl/kernel/types/scalars.hpp>
#include <sycl/kernel/types/vec.hpp>
