#include "crew/launcher.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/files.hpp"
#include "core/system.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr const char* mpi_switch = "KILN_MPI";

std::optional<int> count_in(const char* variable) {
  const auto count = parse_int(environment(variable).value_or(""));
  if (!count || *count < 0 || *count > INT32_MAX) return std::nullopt;
  return static_cast<int>(*count);
}

// mpirun comes first, since under Slurm it starts its daemons with srun, whose variables its ranks inherit.
std::optional<Launch> launch_in_environment() {
  for (const auto& [rank, ranks] :
       {std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, std::pair{"PMI_RANK", "PMI_SIZE"}}) {
    if (const auto size = count_in(ranks)) return Launch{count_in(rank).value_or(0), *size};
  }
  // A batch script has no such count. A shell from `srun --pty` has one, though its commands run once.
  if (const auto tasks = count_in("SLURM_STEP_NUM_TASKS"))
    return Launch{count_in("SLURM_PROCID").value_or(0), environment("SLURM_PTY_PORT") ? 1 : *tasks};
  if (const auto rank = count_in("PMIX_RANK")) return Launch{*rank};
  return std::nullopt;
}

const MpiModule& open_mpi_module() {
  const auto path = install_prefix() / "lib/kiln/libkiln_mpi.so";
  if (!std::filesystem::exists(path))
    fail("Kiln was built without MPI; install libopenmpi-dev and build it again");
  // Global, since MPI's own plugins look for its symbols. It stays open until the process ends.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  const void* module = library == nullptr ? nullptr : dlsym(library, mpi_module_symbol);
  if (module == nullptr) fail("the MPI that Kiln was built with cannot be loaded ({})", dlerror());
  return *static_cast<const MpiModule*>(module);
}

// Unasked, Open MPI binds each rank to one core or socket, on which a rank's readers, writers and compilers
// would take turns. A binding that the user chose stays.
void undo_default_binding() {
  constexpr std::array choices = {"OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
                                  "OMPI_MCA_hwloc_base_cpu_set",        "OMPI_MCA_rmaps_base_mapping_policy",
                                  "OMPI_MCA_rmaps_base_cpus_per_rank",  "OMPI_MCA_orte_rankfile"};
  const auto is_set = [](const char* variable) { return environment(variable).has_value(); };
  if (!is_set("OMPI_MCA_orte_bound_at_launch") || std::ranges::any_of(choices, is_set)) return;
  cpu_set_t cores;
  if (sched_getaffinity(getppid(), sizeof cores, &cores) == 0) sched_setaffinity(0, sizeof cores, &cores);
}

std::chrono::seconds longest_silence() {
  constexpr const char* variable = "KILN_RANK_TIMEOUT";
  const auto text = environment(variable);
  if (!text) return std::chrono::minutes(2);
  const int seconds = count_in(variable).value_or(0);
  if (seconds == 0) refuse("{} takes a whole number of seconds, not '{}'", variable, *text);
  return std::chrono::seconds(seconds);
}

}  // namespace

std::optional<Launch> find_launch() {
  if (environment(mpi_switch) == "off") return std::nullopt;
  const auto launch = launch_in_environment();
  return launch && launch->ranks != 1 ? launch : std::nullopt;
}

std::unique_ptr<Ranks> join_ranks(const Launch& launch) {
  constexpr const char* opting_out = "If each process has outputs of its own, set KILN_MPI=off";
  const std::chrono::seconds silence = longest_silence();
  setenv(mpi_switch, "off", 1);
  undo_default_binding();
  std::unique_ptr<Ranks> ranks;
  try {
    ranks = open_mpi_module().join(silence);
  } catch (const Error& error) {
    refuse("this process is rank {} of a parallel job, but {}. {}", launch.rank, error.what(), opting_out);
  }
  if (launch.ranks != 0 && ranks->size() != launch.ranks) {
    refuse(
        "the launcher started {} ranks, but {} sees {}; use that library's mpirun, or `srun --mpi=pmix`. {}",
        launch.ranks, describe_mpi(), ranks->size(), opting_out);
  }
  return ranks;
}

std::string describe_mpi() { return open_mpi_module().describe(); }

}  // namespace kiln
