#include "tune/worker_process.hpp"

#include "core/files.hpp"
#include "core/scratch_folder.hpp"
#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

// The reference is chosen for its accuracy, and may be far slower than the variants.
constexpr double reference_slowness = 10;

}  // namespace

Binaries compile_inspection(Jit& jit, const Target& target) {
  const ScratchFolder folder;
  const auto source = folder.path() / "inspect.cu";
  write_file_atomically(source, inspect_source);
  std::vector<CompileRequest> requests;
  for (const std::string entry : {"poison", "compare"})
    requests.push_back({"tune." + entry, source, folder.path(), entry, {}, "", target});
  Binaries binaries;
  for (const Jit::Outcome& outcome : jit.get_all(requests)) {
    if (outcome.error) std::rethrow_exception(outcome.error);
    binaries.push_back(outcome.binary);
  }
  return binaries;
}

WorkerProcess::WorkerProcess(Engine& engine, WorkerSetup setup, const Descriptor& sample,
                             double timeout_seconds)
    : link_(engine, sample), setup_(std::move(setup)), timeout_seconds_(timeout_seconds) {}

Measurement WorkerProcess::set_reference(const Runnable& reference) {
  reference_.reset();
  if (!link_.is_open()) start();
  Message request = reference.to_message("reference");
  Measurement measurement = link_.exchange(request, reference_slowness * timeout_seconds_).measurement;
  if (measurement.is_correct()) reference_ = std::move(request);
  return measurement;
}

Measurement WorkerProcess::check(const Runnable& variant) { return ask(variant.to_message("check")); }
Measurement WorkerProcess::time(const Runnable& variant) { return ask(variant.to_message("time")); }

Measurement WorkerProcess::ask(const Message& request) {
  if (!link_.is_open()) start();
  return link_.exchange(request, timeout_seconds_).measurement;
}

void WorkerProcess::start() {
  Measurement outcome = link_.exchange(setup_.to_message(), timeout_seconds_).measurement;
  if (outcome.is_correct() && reference_)
    outcome = link_.exchange(*reference_, reference_slowness * timeout_seconds_).measurement;
  if (outcome.is_correct()) return;
  stop();
  fail("the worker cannot start: {}", outcome.reason);
}

}  // namespace kiln::tune
