// Look-up in short, ordered lists of things that have a `name`.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

template <class T>
const T* find_named(const std::vector<T>& things, std::string_view name) {
  for (const T& thing : things) {
    if (thing.name == name) return &thing;
  }
  return nullptr;
}

template <class T>
std::vector<std::string> names_of(const std::vector<T>& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const T& thing : things) names.push_back(thing.name);
  return names;
}

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

template <class List, class T>
bool contains(const List& list, const T& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

}  // namespace kiln
