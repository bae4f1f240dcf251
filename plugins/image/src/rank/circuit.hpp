// A graph of minima and maxima that takes in a few planes of keys in each step, and becomes kernel source.
//
// Equal nodes are one node, also if they lie steps apart: it is computed in the first step that has its
// inputs, and carried to the later ones. Windows thus share whatever parts of them are built alike.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

namespace kiln::image::ranks {

struct Point {
  int z = 0, y = 0, x = 0;
  auto operator<=>(const Point&) const = default;
};

/// What a node gave `delay` steps ago.
struct Wire {
  int node = 0;
  int delay = 0;
  auto operator<=>(const Wire&) const = default;
};

class Circuit {
 public:
  /// A step reads the planes from `first_new_plane` on, `planes` of them.
  Circuit(int first_new_plane, int planes) : first_new_plane_(first_new_plane), planes_(planes) {}

  Wire read(Point point);
  Wire low(Wire a, Wire b) { return combine(Kind::low, a, b); }
  Wire high(Wire a, Wire b) { return combine(Kind::high, a, b); }
  void write(Point point, Wire wire) { outputs_.emplace(point, wire); }

  /// Defines `carried_words` and `advance(Patch&, Word* carried)`, with only the nodes that outputs need.
  [[nodiscard]] std::string source() const;

 private:
  enum class Kind { read, low, high };
  struct Node {
    Kind kind = Kind::read;
    Wire a = {}, b = {};
    Point point = {};
    auto operator<=>(const Node&) const = default;
  };

  int intern(const Node& node);
  Wire combine(Kind kind, Wire a, Wire b);
  /// For each node, the longest delay with which it is used; -1 if it is not.
  [[nodiscard]] std::vector<int> longest_delays() const;
  /// The nodes row by row of the input, so that few values are alive at once.
  [[nodiscard]] std::vector<int> schedule() const;

  int first_new_plane_, planes_;
  std::vector<Node> nodes_;
  std::map<Node, int> known_;
  std::map<Point, Wire> outputs_;
};

}  // namespace kiln::image::ranks
