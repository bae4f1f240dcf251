// The loop of the block Fast Iterative Method, inside one launch.
//
// A round's list is cut into as many shares as the grid has blocks. Blocks draw numbered tickets, each for
// one share of one round, and a round begins when all shares before it are finished. A block therefore waits
// only for blocks that are running, and the launch ends however few of them the device runs at once.
//
// The including kernel defines `lanes`, `teams` and `tile_shape()`.
#pragma once

#include "../queue.cuh"
#include "tile.cuh"

namespace eikonal {

constexpr int passes = PASSES;
/// A tile runs if the front that woke it is at most this many cells ahead of the earliest one.
constexpr Real window = WINDOW;
/// A list this short runs whole, since waiting would only leave the device idle.
constexpr unsigned short_list = SHORT_LIST;

constexpr int rounds = ROUNDS;
static_assert(rounds % lists == 0, "each launch counts its rounds from 0");

constexpr int threads = lanes * teams;
/// Tiles that a block chooses from at a time.
constexpr int batch = min_of(threads, 128);
/// Tens of seconds. No share takes nearly as long.
constexpr int patience = 1 << 27;

__device__ __forceinline__ void sync_block() {
  if constexpr (threads > 1) __syncthreads();
}

struct Chosen {
  unsigned tile;
  unsigned time;
  Place place;
};

/// What a block's threads share about its ticket.
struct Ticket {
  int round;
  unsigned share;
  unsigned length;
  unsigned earliest;
  bool is_last;
  unsigned earliest_woken;     ///< Of the tiles that it leaves for the next round,
  unsigned earliest_deferred;  ///< and for the one after.
  int chosen_count;
  int taken_count;
  Chosen chosen[batch];

  __device__ int list(int rounds_ahead) const { return (round + rounds_ahead) % lists; }
};

/// One thread waits for the round of the block's ticket. Returns false if the block's work is over.
__device__ inline bool await(Ticket& ticket, unsigned number, Progress& progress) {
  ticket.round = static_cast<int>(number / gridDim.x);
  ticket.share = number % gridDim.x;
  if (ticket.round >= rounds) return false;
  for (int polls = 1; kiln::load_acquire(&progress.finished_shares) < number - ticket.share; ++polls) {
    if (polls == patience) atomicExch(&progress.stalled, 1U);
    if (polls % 1024 == 0 && kiln::load_acquire(&progress.stalled) != 0) return false;
    kiln::pause_for_other_blocks();
  }
  ticket.length = __ldcg(&progress.list[ticket.list(0)].length);
  ticket.earliest = __ldcg(&progress.list[ticket.list(0)].earliest);
  // Nobody adds to the next list in a round that has no tiles.
  const bool is_done = ticket.length == 0 && __ldcg(&progress.list[ticket.list(1)].length) == 0;
  if (ticket.share == 0) {
    Progress::List& spent = progress.list[ticket.list(lists - 1)];
    spent.length = 0;
    spent.earliest = never;
    if (!is_done) atomicAdd(&progress.rounds, 1ULL);
  }
  ticket.earliest_woken = ticket.earliest_deferred = never;
  if (is_done) kiln::add_release(&progress.finished_shares, 1);
  return !is_done;
}

/// Returns the number of the block's next ticket.
__device__ inline unsigned hand_in(const Ticket& ticket, Progress& progress) {
  const unsigned next = atomicAdd(&progress.tickets, 1U);
  const unsigned earliest = min(ticket.earliest_woken, ticket.earliest_deferred);
  if (earliest != never) atomicMin(&progress.list[ticket.list(1)].earliest, earliest);
  if (ticket.earliest_deferred != never)
    atomicMin(&progress.list[ticket.list(2)].earliest, ticket.earliest_deferred);
  kiln::add_release(&progress.finished_shares, 1);
  return next;
}

/// Takes one entry of the round's list for a visit, or puts it off until its colour's next round.
__device__ __forceinline__ void consider(Ticket& ticket, const Problem& problem, const Queue& queue,
                                         unsigned entry) {
  const unsigned tile = __ldcg(queue.tiles + static_cast<size_t>(ticket.list(0)) * queue.capacity + entry);
  const Claim claim = Claim::from(__ldcg(queue.claims + tile));
  const Place place = Place::of(problem, queue, tile);
  if (window > 0 && ticket.length > short_list &&
      time_of(claim.time) > time_of(ticket.earliest) + window * time_of(claim.crossing)) {
    enlist(queue, ticket.list(2), tile);
    atomicMin(&ticket.earliest_deferred, claim.time);
    return;
  }
  queue.claims[tile] = nothing;
  ticket.chosen[atomicAdd(&ticket.chosen_count, 1)] = {tile, claim.time, place};
}

/// Returns the number of sweeps.
__device__ __forceinline__ int visit(Ticket& ticket, const Chosen& chosen, const Problem& problem,
                                     const Queue& queue, Real* cells) {
  Tile tile(problem, chosen.place, cells);
  Axes reversed = tile.load();
  Axes unsettled = 0;
  int sweeps = 0;
  do {
    reversed ^= unsettled;
    unsettled = tile.sweep(reversed, time_of(ticket.earliest));
  } while (++sweeps < passes && unsettled != 0);
  tile.store();
  unsigned news[3][2];
  tile.find_news(news);

  // Six lanes wake a neighbour each. A seventh wakes the tile itself, if it has work left.
  constexpr int itself = 6;
  const unsigned left = min(unsettled != 0 ? chosen.time : never, tile.put_off());
  for (int face = team::lane(); face <= itself; face += lanes) {
    unsigned time = left;
#pragma unroll
    for (int other = 0; other < itself; ++other) time = other == face ? news[other / 2][other % 2] : time;
    if (time == never) continue;
    const int stride = face < 2 ? queue.count[1] * queue.count[2] : face < 4 ? queue.count[2] : 1;
    const unsigned woken = chosen.tile + (face == itself ? 0 : face % 2 == 0 ? -stride : stride);
    atomicMin(face == itself ? &ticket.earliest_deferred : &ticket.earliest_woken, time);
    wake(queue, ticket.list(face == itself ? 2 : 1), woken, {time, tile.crossing()});
  }
  return sweeps;
}

}  // namespace eikonal

extern "C" __global__ void __launch_bounds__(eikonal::threads, BLOCKS)
    solve(eikonal::Grid grid, eikonal::Queue queue, const eikonal::Real* speed, eikonal::Real* times,
          const eikonal::Field* fields, double tolerance) {
  using namespace eikonal;
  extern __shared__ Real shared_cells[];
  __shared__ Ticket ticket;
  // The shuffle tells the compiler that a warp's lanes agree, and so never part.
  const int own_team = team::from_first(threadIdx.x / lanes);
  Real* cells = shared_cells + first_cell_of(own_team);
  Progress& progress = *queue.progress;
  // In shared memory, so that the compiler does not fill the registers with multiples of its strides.
  __shared__ Problem problem;
  if (threadIdx.x == 0) problem = Problem::of(grid, speed, times, fields, tolerance);

  unsigned number = threadIdx.x == 0 ? atomicAdd(&progress.tickets, 1U) : 0;
  unsigned visits = 0, sweeps = 0;
  while (true) {
    if (threadIdx.x == 0) {
      ticket.is_last = !await(ticket, number, progress);
      ticket.chosen_count = ticket.taken_count = 0;
    }
    sync_block();
    if (ticket.is_last) break;
    const unsigned length = ticket.length;
    for (unsigned first = ticket.share; first < length; first += batch * gridDim.x) {
      const unsigned entry = first + threadIdx.x * gridDim.x;
      if (threadIdx.x < batch && entry < length) consider(ticket, problem, queue, entry);
      sync_block();
      for (int next = own_team; next < ticket.chosen_count; ++visits) {
        sweeps += visit(ticket, ticket.chosen[next], problem, queue, cells);
        next = teams + team::from_first(team::lane() == 0 ? atomicAdd(&ticket.taken_count, 1) : 0);
      }
      sync_block();
      if (threadIdx.x == 0) ticket.chosen_count = ticket.taken_count = 0;
      sync_block();
    }
    sync_block();
    if (threadIdx.x == 0) number = hand_in(ticket, progress);
  }
  if (team::lane() == 0 && visits > 0) {
    atomicAdd(&progress.visits, static_cast<unsigned long long>(visits));
    atomicAdd(&progress.sweeps, static_cast<unsigned long long>(sweeps));
  }
}
