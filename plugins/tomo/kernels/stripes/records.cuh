// Records that the host code of tomo.stripes shares with its kernels.
#pragma once

namespace tomo::stripes {

/// The sinograms that are worked on at once.
struct Batch {
  const int* frames;  ///< The index of each frame, in rising order of their angles.
  long long frame_stride;
  int angles;
  int rows;
  int columns;
  int pitch;  ///< The angles, rounded up to whole cache lines.
  int counted_begin;
  int counted_end;  ///< Only these rows add to the counters.
};

enum Counter { dead_columns, large_columns, noise_free_rows, non_finite_samples };

constexpr int survey_angles = 32;

/// Of `survey_angles` samples of a column.
struct Survey {
  float roughness;  ///< Their summed distance from the running mean.
  int noise_votes;  ///< Positive if they bend back and forth as noise does, negative if they are smooth.
};

/// Of a whole column.
struct Roughness {
  Survey own;
  float background;  ///< The median roughness of the columns around it.
};

/// The columns that a dead one is interpolated between. A sound column names itself twice.
struct Sources {
  int left;
  int right;
};

/// How a column loses its large stripe.
struct Levelling {
  float divisor;
  float shift;
  bool takes_median;
};

/// The means of a sorted column and of its filtered copy, without their extremes.
struct Means {
  float own;
  float filtered;
};

/// Room for detection, as (row, column).
struct Workspace {
  float* profiles;
  long long* entries;  ///< Two for each column.
};

}  // namespace tomo::stripes
