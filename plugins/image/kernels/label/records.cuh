// What the kernels of image.label share with its host code.
//
// A row is packed into words of 32 elements, and a run is a stretch of a word that is connected. Runs are the
// nodes of a union-find forest, numbered 32 * word + rank in the word. The lower node always becomes the
// parent, so a component's root is its first run in raster order, and counting roots gives SciPy's labels.
#pragma once

namespace image::label {

constexpr int word_bits = 32;

struct alignas(8) Word {
  unsigned set;     ///< The elements that are not zero.
  unsigned starts;  ///< The first element of each run.
};

struct alignas(8) Roots {
  unsigned ranks;   ///< The word's runs that are new components' roots.
  unsigned before;  ///< Such runs in the earlier words of its section.
};

/// Roots are counted in sections of this many words, and in chapters of as many sections.
constexpr int section_size = 256;

/// The words that a block joins in shared memory.
constexpr int tile_words = 256;

/// Consecutive planes, and the memory in which they are labelled.
struct Chunk {
  Word* words;
  /// The parents of all words' first runs, then of their second ones, and so on: smooth images touch little.
  unsigned* parents;
  Roots* roots;
  unsigned* sections;  ///< Each one's roots, and later all roots before it.
  unsigned* chapters;  ///< Each one's roots.
  int planes;
  int rows;
  int columns;
  int row_words;
  unsigned all_words;
  /// The words of the first plane, if that was the last of the chunk before and has its labels; else 0.
  unsigned known_words;
  int connectivity;
};

/// A tile is 2 to these powers words long, rows high and planes deep.
struct TileShape {
  int x;
  int y;
  int z;
};

/// Two labels of one component.
struct alignas(8) Merge {
  int label;
  int into;
};

/// Which of 32 labels were merged into others.
struct alignas(8) MergedLabels {
  unsigned marks;
  unsigned before;  ///< Such labels below these.
};

}  // namespace image::label
