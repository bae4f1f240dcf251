#pragma once

#include <vector>

namespace kiln::tune {

/// 0 for no samples.
double median(std::vector<double> samples);
/// The median absolute deviation, scaled to estimate a standard deviation.
double spread(const std::vector<double>& samples);

/// Whether the medians differ by no more than `margin` and both spreads.
bool is_tie(const std::vector<double>& a, const std::vector<double>& b, double margin);
/// Whether `a` is lower than `b` by more than `margin`, and passes a rank test that chance passes once in
/// 200. That takes five samples of each.
bool is_clearly_lower(const std::vector<double>& a, const std::vector<double>& b, double margin);

}  // namespace kiln::tune
