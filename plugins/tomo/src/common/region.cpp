#include "common/region.hpp"

#include <fmt/core.h>

namespace kiln::tomo {

Range range_from_param(const Step& step, const char* param, std::int64_t count, const std::string& owner) {
  if (step.param(param).is_null()) return {0, count};
  const Value::List& ends = step.param(param).as_list();
  const Range range = ends.size() == 2 ? Range{ends[0].as_int(), ends[1].as_int()} : Range{};
  if (range.begin < 0 || range.end <= range.begin || range.end > count) {
    step.refuse_param(
        param, fmt::format("expected [first, end] with 0 <= first < end <= {}, the number of {} in {}", count,
                           param, owner));
  }
  return range;
}

std::int64_t whole_bins(Step& step, const char* param, std::int64_t bin, std::int64_t count,
                        const char* what) {
  if (count < bin)
    step.refuse_param(param,
                      fmt::format("a bin of {0} {1} needs more than the {2} there are", bin, what, count));
  if (count % bin != 0) {
    step.warn(fmt::format("bins of {} leave out the last {} of the {} {}", bin, count % bin, count, what));
  }
  return count / bin;
}

}  // namespace kiln::tomo
