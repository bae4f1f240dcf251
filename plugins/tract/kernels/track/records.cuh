// What the host and the tracking kernels agree on. Both include this file.
#pragma once

#include "../common/grid_map.cuh"

namespace tract::track {

/// Where an ODF comes from: a fit to resampled signals, or coefficients that were given.
enum class Model { csa, opdt, given };
/// How a direction is taken from it.
enum class Rule { closest_peak, sample, maximum };

enum class Ending { stop_map, left_image, no_direction, sharp_turn, step_limit };
/// The counters follow those of the endings.
enum class Idle { seed_outside = 5, seed_without_peak };
constexpr int counter_count = 7;

constexpr int most_peaks = 16;
/// Matrices have a multiple of this many columns, padded with zeros.
constexpr int column_multiple = 32;
/// Records have a multiple of this many elements.
constexpr int record_multiple = 8;
constexpr int slot_multiple = 128;

/// Voxel coordinates in fixed point. Steps then add up exactly, in any order.
struct Position {
  static constexpr int fraction_bits = 20;
  static constexpr int one = 1 << fraction_bits;
  /// With these, no sum overflows.
  static constexpr int largest_size = 2000;
  static constexpr int longest_step = 32;

  int x, y, z;
};

/// A record for each voxel: what an ODF is made from, in a form that is linear in the signals and so can be
/// interpolated. It holds the harmonic coefficients and, to resample, the residuals and the b0 signals.
struct Field {
  const void* records;
  int shape[3];
  float min_signal;
};

/// The vertices of the sphere lie in slots, in the order of a walk along its edges, which passes some twice.
/// A heading is twice a slot, plus 1 for the opposite direction.
struct Tables {
  const float* synthesis;            ///< [coefficient][direction]: the plain fit at the gradients.
  const float* analysis;             ///< [term][direction][coefficient]: the model's fit.
  const float* sampling;             ///< [coefficient][slot]
  const float* vectors;              ///< [slot][4]
  const unsigned short* neighbours;  ///< [slot][DEGREE rounded up to 8], padded with the slot itself.
  const unsigned* cones;             ///< [slot]: a bit for each first visit within the largest turn.
};

/// A slot's bit in its word of `Tables::cones`. Those of a pair of halves are as far apart as the halves.
#define TRACT_CONE_BIT(slot) ((slot) % 32 / 2 + (slot) % 2 * 16)

struct Rules {
  float step[3];  ///< For a unit vector along each axis, as in `Position`.
  float turn_cosine;
  float separation_cosine;
  float nearest_cosine;  ///< Of half the separation. No other peak can be nearer than one within this.
  float relative_peak;
  float pmf_threshold;
  int attempts;
  int max_steps;
  int max_peaks;
  bool retries_turns;
  unsigned key[2];
};

struct StopMap {
  const void* values;  ///< Null for none.
  GridMap map;         ///< From a `Position`.
  float threshold;
};

/// Where a streamline begins, and its steps in each half once it is tracked.
struct Streamline {
  Position start;
  int seed;   ///< In the batch.
  int place;  ///< In the output of the batch.
  unsigned short heading;
  unsigned short peak;
  int steps[2];
};

/// The seed points of a batch, and their peaks.
///
/// Streamlines that start near each other mostly read the same voxels. They are therefore queued by
/// district: the cells of a coarse grid, along a Z-order curve.
struct Starts {
  static constexpr int district_bits = 5;
  static constexpr int districts = 1 << 3 * district_bits;

  const Position* positions;
  unsigned short* peaks;  ///< [seed point][max_peaks]: slots.
  int* peak_counts;
  int* district_counts;  ///< Of streamlines.
  int* ranks;            ///< Of each seed point's first streamline in its district.
  int district_shift;    ///< From a `Position` to the coarse grid.
  int count;
};

struct Batch {
  Streamline* streamlines;   ///< In the order of the queue.
  unsigned short* headings;  ///< [streamline][half][max_steps]
  int* point_counts;         ///< By place.
  unsigned* queue;           ///< The next streamline that no one has taken.
  unsigned long long* counters;
  long long first_seed;
  unsigned count;
};

/// Single ODFs, in place of streamlines.
struct Probe {
  const Position* positions;
  const int* draws;  ///< [position][direction]
  float* odfs;       ///< [position][slot]
  int* peaks;        ///< [position][most_peaks]: slots, then -1.
  int count;
};

/// Seed points inside the voxels of a mask.
struct Seeding {
  enum class Kind { lattice, random_in_each, random };

  const unsigned* voxels;
  double to_scan[12];
  unsigned voxel_count;
  int shape[2];  ///< Of the mask's last two axes.
  Kind kind;
  int per_voxel;  ///< For a lattice, along each axis.
};

}  // namespace tract::track
