// Whether mpirun or srun started this process as one of several, and how it joins the others.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "crew/ranks.hpp"

namespace kiln {

struct Launch {
  int rank = 0;
  int ranks = 0;  ///< 0 where the launcher does not tell.
};

/// Unset for a process that is alone, or where KILN_MPI is `off`. It only reads the environment.
std::optional<Launch> find_launch();

/// Opens the MPI module, and fails with the remedy if there is none or it does not suit the launcher. It
/// changes the environment, so that no child is taken for a rank: call it before any thread starts.
std::unique_ptr<Ranks> join_ranks(const Launch& launch);

/// For `kiln doctor`: the MPI library's name and version. Fails with the cause if it cannot be used.
std::string describe_mpi();

}  // namespace kiln
