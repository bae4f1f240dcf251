#include "pipeline/share/timings.hpp"

#include <algorithm>

#include "kiln/state.hpp"

namespace kiln {
namespace {

// Visits the figures that add up, in the same order on every member.
template <class Visit>
void for_each_sum(Report& report, Visit visit) {
  visit(report.upload_seconds);
  visit(report.download_seconds);
  visit(report.resumed_items);
  for (StepReport& step : report.steps) {
    visit(step.seconds);
    for (KernelReport& kernel : step.kernels) {
      visit(kernel.launches);
      visit(kernel.seconds);
      visit(kernel.work);
    }
  }
}

}  // namespace

void gather_timings(Crew& crew, Report& report) {
  std::vector<double> sums;
  for_each_sum(report, [&](auto figure) { sums.push_back(static_cast<double>(figure)); });
  State mine;
  mine.put("sums", sums);
  mine.put("peak", report.peak_device_bytes);
  const std::vector<std::string> messages = all_gather(crew, mine.pack());
  for (int from = 1; crew.leads() && from < crew.size(); ++from) {
    const State theirs = State::unpack(messages[from]);
    report.peak_device_bytes = std::max(report.peak_device_bytes, theirs.get<std::size_t>("peak"));
    sums = theirs.get_vector<double>("sums");
    std::size_t next = 0;
    for_each_sum(report, [&]<class T>(T& figure) { figure += static_cast<T>(sums.at(next++)); });
  }
}

}  // namespace kiln
