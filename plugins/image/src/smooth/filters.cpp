// From the parameters of the linear filters to their weights.
#include <algorithm>
#include <kiln/error.hpp>

#include "operations.hpp"
#include "smooth/gaussians.hpp"
#include "smooth/stencil.hpp"

namespace kiln::image {
namespace smooth {
namespace {

/// The total of the Gaussian's derivatives of this order along each of `derived`.
Plan plan_derivatives(Step& step, const Setting& setting, const std::vector<int>& derived, int order,
                      Total total) {
  const Gaussians gaussians(step, setting);
  std::vector<int> orders(setting.image.rank());
  const Filter smoothing = gaussians.filter(orders);
  for (const int axis : derived) {
    if (!gaussians.smooths(axis)) {
      step.refuse_param("sigma", fmt::format("'sigma' is 0 along axis {}, which gives no derivative; to work "
                                             "slice by slice, leave that axis out of 'axes'",
                                             axis));
    }
    orders[axis] = order;
  }
  if (derived.size() == 1 && total == Total::sum)
    return plan_separable(step, setting, {gaussians.filter(orders)});
  return plan_separable(step, setting, {smoothing, gaussians.filter(orders), derived, total});
}

std::string gradient_method(const Step& step) {
  const bool has_sigma = !step.param("sigma").is_null();
  if (step.param("method").is_null()) return has_sigma ? "gaussian" : "central";
  const std::string& method = step.param("method").as_string();
  if (method == "gaussian" && !has_sigma) step.refuse_param("method", "the method 'gaussian' needs 'sigma'");
  if (method != "gaussian" && has_sigma)
    step.refuse_param("sigma", fmt::format("the method '{}' takes no 'sigma'; only 'gaussian' does", method));
  return method;
}

}  // namespace
}  // namespace smooth

Plan plan_gaussian(Step& step) {
  const smooth::Setting setting(step);
  std::vector<int> orders;
  for (const Value& order : setting.along_axes(step, "order"))
    orders.push_back(order.is_null() ? 0 : static_cast<int>(order.as_int()));
  return plan_separable(step, setting, {smooth::Gaussians(step, setting).filter(orders)});
}

Plan plan_uniform(Step& step) {
  const smooth::Setting setting(step);
  smooth::Filter filter;
  for (const Value& given : setting.along_axes(step, "size")) {
    const std::int64_t size = given.is_null() ? 1 : given.as_int();
    filter.emplace_back(size, 1 / static_cast<double>(size));
  }
  return plan_separable(step, setting, {filter});
}

Plan plan_gradient(Step& step) {
  using namespace smooth;
  const Setting setting(step);
  const bool is_component = !step.param("axis").is_null();
  const Total total = is_component ? Total::sum : Total::magnitude;
  const std::vector<int> derived =
      is_component ? std::vector{axis_param(step, "axis", setting.image)} : setting.axes;
  if (std::ranges::count(setting.axes, derived[0]) == 0)
    step.refuse_param("axis", fmt::format("axis {} is not among 'axes'", derived[0]));

  const std::string method = gradient_method(step);
  if (method == "gaussian") return plan_derivatives(step, setting, derived, 1, total);
  const Stencil stencil = method == "central" ? Stencil::central
                          : method == "sobel" ? Stencil::sobel
                                              : Stencil::prewitt;
  return plan_stencil(step, setting, stencil, derived, total);
}

Plan plan_laplace(Step& step) {
  using namespace smooth;
  const Setting setting(step);
  if (step.param("sigma").is_null())
    return plan_stencil(step, setting, Stencil::laplace, setting.axes, Total::sum);
  return plan_derivatives(step, setting, setting.axes, 2, Total::sum);
}

}  // namespace kiln::image
