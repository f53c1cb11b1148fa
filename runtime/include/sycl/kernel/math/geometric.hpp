// The geometric built-in functions. Those on `half` work in float.
#pragma once
#include <sycl/kernel/math/mixed.hpp>

namespace sycl {
namespace detail::math {

template <class... Args> using point_t = std::enable_if_t<size_of<real_t<Args...>> <= 4, real_t<Args...>>;

template <class Point, class P, class Q> auto wide_dot(const P &p, const Q &q) {
  auto sum = math::widened(detail::element_at<Point>(p, 0)) * detail::element_at<Point>(q, 0);
  for (int i = 1; i < count<Point>; ++i)
    sum += math::widened(detail::element_at<Point>(p, i)) * detail::element_at<Point>(q, i);
  return sum;
}

} // namespace detail::math

template <class P, class Q, class Point = detail::math::point_t<P, Q>>
detail::element_t<Point> dot(const P &p0, const Q &p1) {
  return detail::math::wide_dot<Point>(p0, p1);
}

template <class P, class Q, class Point = detail::math::point_t<P, Q>,
          __ATTRCC_IF(detail::size_of<P> >= 3 && detail::size_of<Q> >= 3)>
Point cross(const P &p0, const Q &p1) {
  using detail::math::widened;
  Point result{};
  result[0] = widened(p0[1]) * p1[2] - widened(p0[2]) * p1[1];
  result[1] = widened(p0[2]) * p1[0] - widened(p0[0]) * p1[2];
  result[2] = widened(p0[0]) * p1[1] - widened(p0[1]) * p1[0];
  return result;
}

template <class P, class Point = detail::math::point_t<P>> detail::element_t<Point> length(const P &p) {
  if constexpr (detail::is_vector<Point>) return detail::math::sqrt(detail::math::wide_dot<Point>(p, p));
  else return sycl::fabs(p);
}

template <class P, class Q, class Point = detail::math::point_t<P, Q>>
detail::element_t<Point> distance(const P &p0, const Q &p1) {
  return sycl::length(p0 - p1);
}

template <class P, class Point = detail::math::point_t<P>> Point normalize(const P &p) {
  namespace math = detail::math;
  if constexpr (detail::is_vector<Point>) {
    const auto squared = math::wide_dot<Point>(p, p), scale = squared == 0 ? 1 : math::rsqrt(squared);
    Point result{};
    for (int i = 0; i < detail::size_of<Point>; ++i) result[i] = p[i] * scale;
    return result;
  } else return sycl::isnan(p) ? p : sycl::sign(p);
}

template <class P, class Point = detail::math::point_t<P>, __ATTRCC_IF(detail::math::single<detail::element_t<Point>>)>
float fast_length(const P &p) {
  return detail::math::approx_sqrt(sycl::dot(p, p));
}

template <class P, class Q, class Point = detail::math::point_t<P, Q>,
          __ATTRCC_IF(detail::math::single<detail::element_t<Point>>)>
float fast_distance(const P &p0, const Q &p1) {
  return sycl::fast_length(p0 - p1);
}

template <class P, class Point = detail::math::point_t<P>, __ATTRCC_IF(detail::math::single<detail::element_t<Point>>)>
Point fast_normalize(const P &p) {
  return sycl::normalize(p);
}

} // namespace sycl
