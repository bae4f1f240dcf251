// Starts kiln under mpirun, on this machine alone.
#pragma once

#include "engine/cli/command.hpp"

namespace kiln::test {

/// Whether this build has its MPI module, and this machine an mpirun.
bool has_mpi();

/// The words that go before a program. They also do for root, for more ranks than cores, and with no network.
Words mpirun(int ranks);

}  // namespace kiln::test

#define KILN_SKIP_WITHOUT_MPI() \
  if (!kiln::test::has_mpi()) GTEST_SKIP() << "no MPI"
