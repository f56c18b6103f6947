// Shapes as users write them. Everything here throws UsageError for bad input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "smm/problem.hpp"

namespace xs::apps {

using smm::Shape;

// Turns X, × and * into x, and drops the blanks around them.
std::string with_plain_crosses(std::string_view text);

// "23x23x23", also with X, × or * and with blanks.
Shape parse_shape(std::string_view text);
Shape checked(Shape shape);

// Shapes separated by blanks, commas or semicolons.
std::vector<Shape> parse_shapes(std::string_view text);

// Lines of shapes, or of the three numbers M N K; or a table with the columns M, N and K. Or DBCSR's parameters_*.json.
// Repeats are dropped.
std::vector<Shape> read_shapes(const std::string& path);

// "5 13, 23": each group between commas gives every shape made of its sizes. A group may also be one
// of upstream's sets, "set0" to "set10". Sorted, without repeats.
std::vector<Shape> expand_triplets(std::string_view specification);

// "5,13,23": every shape that matrices with blocks of these sizes can give.
std::vector<Shape> shapes_of_blocks(std::string_view sizes);

}  // namespace xs::apps
