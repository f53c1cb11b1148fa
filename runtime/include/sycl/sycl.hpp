// SYCL 2020.
#pragma once

#if __cplusplus < 201703L
#error SYCL needs C++17 or later: pass -std=c++17
#endif

// attrcc has done this already; an editor's parser has not.
#include <attrcc/prelude.hpp>
#ifndef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L
#endif

#define SYCL_IMPLEMENTATION_ATTRCC 1
#define SYCL_FEATURE_SET_FULL 1
#include <attrcc/generated/features.hpp>

// The level of the open-source DPC++ whose library these headers stand in for, as Clang defines __GNUC__.
#define __LIBSYCL_MAJOR_VERSION 8
#define __LIBSYCL_MINOR_VERSION 0
#define __LIBSYCL_PATCH_VERSION 0
#ifndef __SYCL_COMPILER_VERSION
#define __SYCL_COMPILER_VERSION 20250101
#endif

// Programs count on these coming along.
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <sstream>
#include <vector>

#include <sycl/host/enqueue_functions.hpp>
#include <sycl/host/graph.hpp>
#include <sycl/host/if_architecture.hpp>
#include <sycl/host/image/accessors.hpp>
#include <sycl/host/matrix_params.hpp>
#include <sycl/host/memory/pool.hpp>
#include <sycl/host/memory/usm.hpp>
#include <sycl/host/queue.hpp>

#include <sycl/kernel/reduction/reduction.hpp>
#include <sycl/kernel/stream.hpp>

#include <attrcc/generated/requested-features.hpp>
