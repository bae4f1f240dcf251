// What the host and the kernels agree on. Both include this file.
//
// Kernels see three axes, the slowest first. A 2-D grid has one node along the middle one.
#pragma once

namespace eikonal {

struct Grid {
  int size[3];
  long long nodes;
  /// Each axis's spacing in units of `unit`, the smallest of them.
  double step[3];
  double unit;
};

/// A point as its nearest node and what remains, so that single precision loses nothing near it.
struct Point {
  int node[3];
  double fraction[3];  ///< From -0.5 to 0.5.
};

struct Source {
  Point point;
  double start;  ///< After its field's.
  int field;
};

/// The nodes with one index along an axis.
struct Plane {
  long long index = 0;
  long long count = 1;   ///< Of the planes along that axis.
  long long stride = 1;  ///< The nodes from one to the next.
};

/// One of the fields that a launch solves. It holds times since `start`, which keeps their precision.
struct Field {
  double start;
  double stop;   ///< Since `start`. Later nodes stay unreached.
  Point pole;    ///< The source that the factored form divides out.
  double label;  ///< The value that marks its sources in an image; 0 for any but 0.
  // At the pole's node, where the field has one point; the kernel that seeds it finds them.
  double pole_pace = 0;      ///< The time in which a front goes one unit of spacing.
  double pole_tilt[3] = {};  ///< The slope of the slowness over its value, for each such unit.
};

/// Where an image's boundary lies.
struct Level {
  double value;
  bool is_binary;  ///< Instead, between zero and other values.
};

/// From the kernels' indices to the user's coordinates, of which there are `rank`.
struct Placement {
  double axes[3][3];  ///< [index][coordinate]
  double shift[3];
  int rank;
};

/// Round r runs tiles from list r % `lists` and fills the next two, while the last is cleared.
constexpr int lists = 4;
constexpr unsigned long long nothing = ~0ULL;

/// The state of a solve. What many blocks poll or add to has a cache line of its own.
struct Progress {
  alignas(128) unsigned tickets;
  alignas(128) unsigned finished_shares;
  struct alignas(128) List {
    unsigned length;
    unsigned earliest;  ///< The smallest time key of any waiting tile, when this list's round begins.
  } list[lists];
  alignas(128) unsigned long long rounds;
  unsigned long long visits;
  unsigned long long sweeps;
  unsigned long long latest;  ///< The bits of the largest finite time since a field's start, as a double.
  unsigned stalled;           ///< A block gave up waiting for another.
  // The first of each kind of bad input, or `nothing`.
  unsigned long long bad_speed;
  unsigned long long bad_level;
  unsigned long long blocked_seed;
  unsigned long long blocked_source;
  unsigned long long too_fast;  ///< A node whose crossing time underflows.
  unsigned long long too_late;  ///< A node whose time overflows.
};

/// The tiles that wait for a visit. Tiles are numbered in C order, field after field.
struct Queue {
  Progress* progress;
  unsigned* tiles;             ///< [list][capacity]
  unsigned long long* claims;  ///< For each tile, `nothing` unless it is in a list.
  unsigned capacity;
  int tile[3];   ///< A tile's nodes along each axis.
  int count[3];  ///< A field's tiles along each axis.
};

}  // namespace eikonal
