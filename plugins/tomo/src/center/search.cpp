#include "center/search.hpp"

#include <fmt/core.h>
#include <kiln/sizes.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <optional>
#include <utility>

#include "common/axes.hpp"
#include "common/units.hpp"

namespace kiln::tomo {
namespace {

using std::numbers::pi;
using Complex = std::complex<float>;
using SearchSetup = CenterSearch::Setup;

constexpr std::int64_t min_columns = 16;
constexpr std::int64_t min_angles = 16;
/// Of the Gaussian smoothing, in pixels. The wider ones bring a faint object out of the noise.
constexpr std::array<double, 3> sigmas = {2, 5, 12};
/// The share of the rows' whole energy that is added to that of an overlap, so that one of mere air scores
/// low.
constexpr double energy_floor = 0.1;
/// An agreement, out of 1, below which a centre is often a pixel or more off.
constexpr double good_agreement = 0.7;
/// An agreement at which more smoothing would only cost precision.
constexpr double clear_agreement = 0.9;
/// An agreement that leaves little room for a bias.
constexpr double full_agreement = 0.98;
/// A standard error, in pixels, that the opposite views reach only where the object hardly moves.
constexpr double tiny_error = 0.1;
/// A peak is broad if it keeps this share of its height at the ends of the fine search.
constexpr double broad_share = 0.6;
/// How far, in pixels, an estimate may lie from the centre given, and still confirm it.
constexpr double max_deviation = 1;

/// The nearest size, going by `direction`, that transforms quickly.
std::int64_t smooth_size(std::int64_t size, int direction) {
  for (;; size += direction) {
    std::int64_t rest = size;
    for (const int factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return size;
  }
}

double gaussian_gain(double sigma, double cycles_per_pixel) {
  return std::exp(-2 * std::pow(pi * sigma * cycles_per_pixel, 2));
}

/// How far the fine search looks to either side of the coarse result. The measure of a narrow image soon
/// repeats.
double fine_reach(const SearchSetup& setup, double sigma) { return std::min(6 + sigma, setup.columns / 8.0); }

/// The lowest angular frequency that counts. Below it the object's own energy leaks out of the wedge.
std::int64_t first_ky(const SearchSetup& setup) {
  return std::min<std::int64_t>(20, ceil_div(setup.bins, 10)) + 1;
}

std::int64_t max_trials(const SearchSetup& setup) {
  return static_cast<std::int64_t>(2 * fine_reach(setup, sigmas.back()) / setup.step) + 2;
}

/// An agreement that noise stays under. It falls with the number of independent frequencies in the joins.
double chance_agreement(const SearchSetup& setup, double sigma) {
  const double chance = 4 / std::sqrt(std::min(setup.bins / pi, 0.2 * setup.columns / sigma));
  // Small scans could never pass otherwise.
  return sigma == sigmas.front() ? std::min(0.66, chance) : chance;
}

FftSpec image_spec(const SearchSetup& setup) { return {.shape = {2 * setup.bins, setup.length}}; }
FftSpec joins_spec(const SearchSetup& setup) { return {.shape = {setup.length}}; }

/// For each ky, the response of a difference between successive angles.
std::vector<Complex> difference_response(const SearchSetup& setup) {
  std::vector<Complex> response(setup.bins);
  for (std::int64_t ky = 0; ky < setup.bins; ++ky)
    response[ky] = 1.0 - std::polar(1.0, -pi * ky / setup.bins);
  return response;
}

std::vector<float> smoothing_response(const SearchSetup& setup, double sigma) {
  std::vector<float> response(setup.length / 2 + 1);
  for (std::size_t kx = 0; kx < response.size(); ++kx) {
    response[kx] = static_cast<float>(gaussian_gain(sigma, static_cast<double>(kx) / setup.length));
  }
  return response;
}

std::vector<TurnEntry> checked_turn(Step& step, const std::vector<double>& radians) {
  const auto refuse_search = [&](const std::string& cause) {
    step.refuse_param("center", fmt::format("cannot find the centre: {}; give `center` as a number", cause));
  };
  if (radians.empty()) refuse_search("the sinogram has no angles");
  std::vector<TurnEntry> turn = sort_into_turn(radians);
  const double missing = missing_angle(turn) / degree;
  if (missing > 10) {
    refuse_search(fmt::format("the scan covers {:.1f} degrees, and the search needs 180", 180 - missing));
  }
  if (half_turn_count(turn) < min_angles) {
    refuse_search(
        fmt::format("a half turn has {} angles, and the search needs {}", half_turn_count(turn), min_angles));
  }
  if (missing > 1.5) {
    step.warn(fmt::format("the scan covers only {:.1f} degrees, so the centre may be off", 180 - missing));
  }
  return turn;
}

/// The mean of the half turns' centres, in which opposite errors cancel; or the middle one if they disagree.
CenterSearch::Result combine(std::vector<CenterSearch::Result> results, double step) {
  using Result = CenterSearch::Result;
  const auto on_step = [=](double center) { return std::round(center / step) * step; };
  const Result first = results.front();
  const CenterSearch::Outcome best = std::ranges::min(results, {}, &Result::outcome).outcome;
  if (best > CenterSearch::Outcome::uncertain) return first;
  std::erase_if(results, [&](const Result& each) { return each.outcome != best; });
  std::ranges::sort(results, {}, &Result::center);
  double sum = 0;
  for (const Result& each : results) sum += each.center;
  const double mean = sum / static_cast<double>(results.size());
  if (results.back().center - results.front().center > 4 * max_deviation) {
    return {CenterSearch::Outcome::uncertain, on_step(results[results.size() / 2].center)};
  }
  return {best, on_step(mean)};
}

}  // namespace

std::pair<double, double> search_range(const Step& step, std::int64_t columns, double margin) {
  const auto last = static_cast<double>(columns - 1);
  const Value& range = step.param("search_range");
  if (range.is_null()) return {margin * last, (1 - margin) * last};
  const Value::List& ends = range.as_list();
  const double least = std::max(2.0, 4 * step.param("search_step").as_number());
  if (ends.size() != 2 || ends[0].as_number() < 0 || ends[1].as_number() > last ||
      ends[1].as_number() - ends[0].as_number() < least) {
    step.refuse_param("search_range", fmt::format("expected [lowest, highest], at least {} apart and within "
                                                  "the detector's columns 0 to {}, not {}",
                                                  least, last, range.to_string()));
  }
  return {ends[0].as_number(), ends[1].as_number()};
}

SearchSetup CenterSearch::declare(Step& step, const ArraySpec& sinogram) {
  const std::int64_t columns = sinogram.axes[column_axis].size;
  if (columns < min_columns) {
    step.refuse_param("center",
                      fmt::format("cannot find the centre on {} columns, since the search needs {}; "
                                  "give `center` as a number",
                                  columns, min_columns));
  }
  const std::vector<TurnEntry> turn = checked_turn(step, radians_of(sinogram));
  // More angles would only add detail that the smoothing across columns removes.
  const std::int64_t useful_bins = std::clamp<std::int64_t>(columns / 2, 256, 1024);
  const std::int64_t bins = smooth_size(std::min(half_turn_count(turn), useful_bins), -1);
  const auto [lowest, highest] = search_range(step, columns, 0.15);
  for (const char* job : {"center_resample", "center_stripes", "center_slopes", "center_joins",
                          "center_match", "center_wedge", "center_views"}) {
    step.use(job);
  }
  std::vector<HalfTurn> half_turns;
  for (const auto& each : turns_to_search(turn)) half_turns.push_back(resample_half_turn(each, bins));
  return {.columns = columns,
          .bins = bins,
          .length = smooth_size(columns, +1),
          .half_turns = std::move(half_turns),
          .lowest = lowest,
          .highest = highest,
          .step = step.param("search_step").as_number()};
}

std::size_t CenterSearch::scratch_bytes(const SearchSetup& setup) {
  std::size_t tables = buffer_bytes<Complex>(setup.bins) + buffer_bytes<float>(setup.length / 2 + 1);
  for (const HalfTurn& each : setup.half_turns) {
    tables += buffer_bytes<int>(setup.bins + 1) + 2 * buffer_bytes<int>(std::ssize(each.sources));
  }
  const std::size_t images = buffer_bytes<float>(setup.bins * setup.columns) +
                             buffer_bytes<Complex>(2 * setup.bins * setup.length) +
                             buffer_bytes<float>(setup.bins * max_trials(setup));
  const std::size_t lines = buffer_bytes<float>(setup.columns) + buffer_bytes<Complex>(setup.length) +
                            buffer_bytes<float>(4 * setup.columns) + buffer_bytes<float>(2 * setup.columns);
  return tables + images + lines + image_spec(setup).workspace_bytes() + joins_spec(setup).workspace_bytes();
}

CenterSearch::CenterSearch(Context& context, SearchSetup setup)
    : context_(context),
      setup_(std::move(setup)),
      differences_(context.upload(difference_response(setup_))),
      smoothing_(context.allocate(buffer_bytes<float>(setup_.length / 2 + 1))),
      half_turn_(context.allocate(buffer_bytes<float>(setup_.bins * setup_.columns))),
      stripes_(context.allocate(buffer_bytes<float>(setup_.columns))),
      image_(context.allocate(buffer_bytes<Complex>(2 * setup_.bins * setup_.length))),
      joins_(context.allocate(buffer_bytes<Complex>(setup_.length))),
      matches_(context.allocate(buffer_bytes<float>(4 * setup_.columns))),
      sums_(context.allocate(buffer_bytes<float>(setup_.bins * max_trials(setup_)))),
      views_(context.allocate(buffer_bytes<float>(2 * setup_.columns))),
      image_fft_(context.make_fft(image_spec(setup_))),
      joins_fft_(context.make_fft(joins_spec(setup_))) {
  for (const HalfTurn& each : setup_.half_turns) {
    taps_.push_back(
        {context.upload(each.first_taps), context.upload(each.sources), context.upload(each.weights)});
  }
}

CenterSearch::Result CenterSearch::find(const ArrayView& sinogram, std::int64_t row) {
  std::vector<Result> results;
  for (const Taps& taps : taps_) {
    launch("center_resample", {{"sinogram", sinogram.as<float>() + row * setup_.columns},
                               {"angle_stride", sinogram.shape[row_axis] * setup_.columns},
                               {"first_taps", taps.first_taps},
                               {"sources", taps.sources},
                               {"weights", taps.weights}});
    results.push_back(search_half_turn());
  }
  return combine(std::move(results), setup_.step);
}

CenterSearch::Result CenterSearch::search_half_turn() {
  launch("center_stripes");
  transform(0, 2.0 * setup_.columns);
  std::optional<Estimate> best;
  for (const double sigma : sigmas) {
    const Estimate estimate = search_coarsely(sigma);
    if (estimate.agreement < chance_agreement(setup_, sigma)) continue;
    if (!best || estimate.agreement > best->agreement) best = estimate;
    if (best->agreement >= clear_agreement) break;
  }
  const Result result = best ? refine(*best) : Result{Outcome::featureless};
  const bool sharp = result.outcome == Outcome::found && !best->broad;
  if (sharp && std::abs(result.center - best->center) <= max_deviation / 2) return result;

  const std::optional<MirrorMatch> second = match_opposite_views();
  if (result.outcome > Outcome::uncertain)
    return second ? Result{Outcome::uncertain, second->center} : result;
  if (sharp && (!second || second->error > max_deviation / 2)) return result;
  if (!second) return {Outcome::uncertain, result.center};

  // Of three estimates the middle one is the safest, unless the two from the slopes share a broad peak's
  // bias.
  std::array<double, 3> centers = {best->center, result.center, second->center};
  std::ranges::sort(centers);
  const double nearest =
      std::min(std::abs(second->center - best->center), std::abs(second->center - result.center));
  const bool may_be_biased = !sharp && (best->agreement < full_agreement || second->error < tiny_error);
  const bool confirmed = nearest <= max_deviation && !(may_be_biased && 3 * second->error > max_deviation);
  const bool overruled = may_be_biased && nearest > (confirmed ? 5 : 2) * second->error;
  return {confirmed ? Outcome::found : Outcome::uncertain, overruled ? second->center : centers[1]};
}

std::optional<MirrorMatch> CenterSearch::match_opposite_views() {
  launch("center_views",
         {{"views", views_}, {"span", static_cast<int>(std::max<std::int64_t>(2, setup_.bins / 18))}});
  std::vector<float> views(2 * setup_.columns);
  context_.download(views.data(), views_.data(), views.size() * sizeof(float));
  const auto middle = views.begin() + setup_.columns;
  return match_mirrored({{views.begin(), middle}, {middle, views.end()}}, setup_.lowest, setup_.highest);
}

void CenterSearch::set_smoothing(double sigma) {
  const std::vector<float> response = smoothing_response(setup_, sigma);
  context_.upload(smoothing_.data(), response.data(), response.size() * sizeof(float));
}

void CenterSearch::launch(const char* job, std::vector<NamedArgument> arguments) {
  arguments.insert(arguments.end(),
                   {{"half_turn", half_turn_},
                    {"stripes", stripes_},
                    {"image", image_},
                    {"smoothing", smoothing_},
                    {"joins", joins_},
                    {"bins", static_cast<int>(setup_.bins)},
                    {"width", static_cast<int>(setup_.columns)},
                    {"length", static_cast<int>(setup_.length)},
                    {"first_ky", static_cast<int>(first_ky(setup_))},
                    {"wedge_slope", static_cast<float>(pi * setup_.columns / setup_.length)}});
  context_.launch(job, arguments);
}

void CenterSearch::transform(double middle, double radius) {
  launch("center_slopes", {{"middle", static_cast<float>(middle)}, {"radius", static_cast<float>(radius)}});
  image_fft_->forward(image_.data());
}

CenterSearch::Estimate CenterSearch::search_coarsely(double sigma) {
  set_smoothing(sigma);
  launch("center_joins", {{"differences", differences_}});
  joins_fft_->inverse(joins_.data());
  launch("center_match", {{"matches", matches_}});

  struct Match {
    float energy;
    float cancelled;
  };
  std::vector<Match> matches(2 * setup_.columns - 1);
  context_.download(matches.data(), matches_.data(), matches.size() * sizeof(Match));

  const double floor = energy_floor * matches[setup_.columns - 1].energy;
  const auto first = static_cast<std::int64_t>(std::ceil(2 * setup_.lowest));
  const auto last = static_cast<std::int64_t>(2 * setup_.highest);
  double best = 0;
  std::int64_t at = first;
  for (std::int64_t i = first; i <= last; ++i) {
    const double agreement = (1 + energy_floor) * matches[i].cancelled / (matches[i].energy + floor);
    if (agreement > best) {
      best = agreement;
      at = i;
    }
  }
  // The floor pulls a broad peak towards the middle, so climb to its top without it.
  const auto share = [&](std::int64_t i) { return matches[i].cancelled / matches[i].energy; };
  while (at > first && share(at - 1) > share(at)) --at;
  while (at < last && share(at + 1) > share(at)) ++at;
  const auto away = static_cast<std::int64_t>(2 * fine_reach(setup_, sigma));
  const float beside = std::max(share(std::max(at - away, first)), share(std::min(at + away, last)));
  return {.center = at / 2.0, .agreement = best, .sigma = sigma, .broad = beside > broad_share * share(at)};
}

CenterSearch::Result CenterSearch::refine(const Estimate& coarse) {
  const double reach = fine_reach(setup_, coarse.sigma);
  const double first = std::ceil(std::max(coarse.center - reach, setup_.lowest) / setup_.step);
  const double last = std::floor(std::min(coarse.center + reach, setup_.highest) / setup_.step);
  const auto trials = static_cast<int>(last - first) + 1;
  set_smoothing(coarse.sigma);
  transform(coarse.center, std::max(1.0, std::min(coarse.center, setup_.columns - 1 - coarse.center)));
  launch("center_wedge",
         {{"sums", sums_}, {"trials", trials}, {"first_trial", first * setup_.step}, {"step", setup_.step}});

  const std::int64_t lowest_ky = first_ky(setup_);
  std::vector<float> sums((setup_.bins - lowest_ky) * trials);
  context_.download(sums.data(), sums_.data(), sums.size() * sizeof(float));

  // Smoothing along the angles comes after the stacking. Before it, it would move the rows at the joins
  // apart.
  std::vector<double> totals(trials);
  for (std::int64_t ky = lowest_ky; ky < setup_.bins; ++ky) {
    const double gain = gaussian_gain(sigmas.front(), 0.5 * ky / setup_.bins);
    for (int trial = 0; trial < trials; ++trial)
      totals[trial] += gain * sums[(ky - lowest_ky) * trials + trial];
  }
  const auto best = std::ranges::min_element(totals) - totals.begin();
  const double center = (first + best) * setup_.step;
  if (best == 0 || best == trials - 1) return {Outcome::out_of_range, center};
  const bool sure = coarse.agreement >= good_agreement && std::abs(center - coarse.center) <= reach / 2;
  return {sure ? Outcome::found : Outcome::uncertain, center};
}

}  // namespace kiln::tomo
