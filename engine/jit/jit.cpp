#include "jit/jit.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <optional>

#include "core/system.hpp"
#include "jit/claim.hpp"
#include "jit/compiler.hpp"
#include "jit/disk_cache.hpp"
#include "jit/macros.hpp"
#include "jit/record.hpp"
#include "jit/source_tree.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

/// A request with its sources read and its key known.
struct Job {
  const CompileRequest* request;
  SourceTree tree;
  TranslationUnit unit;
  std::string key;
};

std::string unit_digest(const TranslationUnit& unit) {
  std::vector<std::string> fields = {unit.entry, unit.main};
  for (const auto& header : unit.headers) fields.insert(fields.end(), {header.name, header.text});
  return digest_of(fields);
}

// Requests with one key share a compile, so each is told of a failure in terms of its own files and names.
Error explain_failure(const Job& job, std::string_view log) {
  const CompileRequest& request = *job.request;
  std::string variant = describe_macros(request.macros);
  if (!request.macro_set.empty()) variant = fmt::format("macro set '{}' ({})", request.macro_set, variant);
  return {Status::compile,
          fmt::format("kernel {} does not compile for {}{}:\n{}", request.name, request.target.to_string(),
                      variant.empty() ? "" : " with " + variant, trim(job.tree.with_author_paths(log)))};
}

using PendingBinary = std::shared_future<std::shared_ptr<const Binary>>;

std::shared_ptr<const Binary> wait_for(const Job& job, const PendingBinary& pending) {
  try {
    return pending.get();
  } catch (const Error& error) {
    if (error.status() == Status::compile) throw explain_failure(job, error.what());
    throw;
  }
}

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& action) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) action(i);
  };
  const std::size_t threads = std::min<std::size_t>(count, usable_cores());
  std::vector<std::future<void>> others;
  // Where no more threads may start, as on a login node, the default policy leaves the work to this one.
  for (std::size_t i = 1; i < threads; ++i) others.push_back(std::async(work));
  work();
  for (auto& other : others) other.get();
}

}  // namespace

struct Jit::State {
  State(const fs::path& cache_folder, std::function<void(std::string)> warn)
      : disk(cache_folder, std::move(warn)),
        nvrtc(make_nvrtc_compiler(cache_folder.empty() ? fs::path() : cache_folder / "compilers")),
        host(make_host_compiler()) {}

  [[nodiscard]] Compiler& compiler_for(const Target& target) const {
    return target.is_cuda() ? *nvrtc : *host;
  }

  [[nodiscard]] Job prepare(const CompileRequest& request) const {
    if (!is_identifier(request.entry)) {
      refuse("kernel {}: the entry '{}' cannot name a function", request.name, request.entry);
    }
    SourceTree tree(request);
    TranslationUnit unit = tree.unit(render_macros(request), request.entry);
    std::vector<std::string> fields = compiler_for(request.target).identity(unit, request.target);
    fields.insert(fields.begin(), {fmt::format("kiln-key-{}", cache_format_version),
                                   request.target.to_string(), unit_digest(unit)});
    return {&request, std::move(tree), std::move(unit), digest_of(fields)};
  }

  Binary load_or_compile(const Job& job) {
    std::optional<Binary> stored = disk.load(job.key);
    std::optional<Claim> claim;
    if (!stored) {
      claim.emplace(disk.folder().parent_path(), job.key);
      stored = disk.load(job.key);
    }
    if (stored) {
      ++hits;
      return std::move(*stored);
    }
    ++misses;
    const CompileRequest& request = *job.request;
    Binary binary = compiler_for(request.target).compile(job.unit, request.target);
    disk.store(job.key, {request.name, describe_macros(request.macros), request.target.to_string()}, binary);
    return binary;
  }

  // The first to ask for a key does the work. A failure is not kept, since its cause may pass.
  PendingBinary obtain(const Job& job) {
    std::promise<std::shared_ptr<const Binary>> promise;
    PendingBinary pending = promise.get_future().share();
    {
      const std::lock_guard lock(mutex);
      const auto [known, is_new] = memory.emplace(job.key, pending);
      if (!is_new) return known->second;
    }
    try {
      promise.set_value(std::make_shared<const Binary>(load_or_compile(job)));
    } catch (...) {
      promise.set_exception(std::current_exception());
      const std::lock_guard lock(mutex);
      memory.erase(job.key);
    }
    return pending;
  }

  DiskCache disk;
  std::unique_ptr<Compiler> nvrtc;
  std::unique_ptr<Compiler> host;
  std::mutex mutex;
  std::map<std::string, PendingBinary> memory;
  std::atomic<std::int64_t> hits = 0;
  std::atomic<std::int64_t> misses = 0;
};

Jit::Jit(const fs::path& cache_folder, std::function<void(std::string)> warn)
    : state_(std::make_unique<State>(cache_folder, std::move(warn))) {}

Jit::~Jit() = default;

std::shared_ptr<const Binary> Jit::get(const CompileRequest& request) {
  const Job job = state_->prepare(request);
  return wait_for(job, state_->obtain(job));
}

std::vector<Jit::Outcome> Jit::get_all(std::span<const CompileRequest> requests) {
  std::vector<Outcome> outcomes(requests.size());
  std::map<std::size_t, Job> jobs;  // By the request's index.
  std::map<std::string, PendingBinary> results;
  std::vector<const Job*> distinct;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    try {
      const Job& job = jobs.emplace(i, state_->prepare(requests[i])).first->second;
      if (results.try_emplace(job.key).second) distinct.push_back(&job);
    } catch (...) {
      outcomes[i].error = std::current_exception();
    }
  }
  for_each_in_parallel(distinct.size(),
                       [&](std::size_t i) { results.at(distinct[i]->key) = state_->obtain(*distinct[i]); });
  for (const auto& [i, job] : jobs) {
    try {
      outcomes[i].binary = wait_for(job, results.at(job.key));
    } catch (...) {
      outcomes[i].error = std::current_exception();
    }
  }
  return outcomes;
}

Listing Jit::list(const CompileRequest& request) {
  const Job job = state_->prepare(request);
  Listing listing = state_->compiler_for(request.target).list(job.unit, request.target);
  listing.remarks = job.tree.with_author_paths(listing.remarks);
  return listing;
}

std::string Jit::source_digest(const CompileRequest& request) {
  return unit_digest(SourceTree(request).unit({}, request.entry));
}

std::string Jit::describe_compiler(const Target& target) { return state_->compiler_for(target).describe(); }

Jit::Counts Jit::counts() const { return {state_->hits, state_->misses}; }

}  // namespace kiln
