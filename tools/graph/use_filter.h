// Takes out of a block what an analysis of the graph's shape can do without: the accesses that
// write no reference, and the calls in which nothing else happens. Those are most of the words.
#pragma once

#include <cstddef>
#include <span>

#include "proto/graph/graph_words.h"

namespace startrail {

// Moves the words that stay to the front, and gives their number.
size_t RemoveUses(std::span<GraphWord> words);

}  // namespace startrail
