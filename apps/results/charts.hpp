// Charts as inline SVG. All text is escaped here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace xs::apps {

std::string escape_html(std::string_view text);

// Three digits, and no exponent for the usual rates.
std::string short_number(double value);

struct Point {
  double x = 0, y = 0;
  std::string label{};  // shown on hover
};

struct Series {
  enum class Mark { dots, line, line_and_dots, dashes };

  std::string name;
  Mark mark = Mark::dots;
  std::vector<Point> points{};
};

struct Axis {
  std::string title;
  bool is_logarithmic = false;
};

// Empty if there is no point that the axes can show.
std::string plot(const Axis& x, const Axis& y, std::vector<Series> series);

// A small chart of values around 1, in the order of the points, of which the last `marked` stand out.
std::string sparkline(const std::vector<Point>& points, std::size_t marked);

struct BarPair {
  std::string label;
  double first = 0, second = 0;
};

std::string paired_bars(const std::vector<BarPair>& pairs, const std::string& first_name,
                        const std::string& second_name, const std::string& unit);

}  // namespace xs::apps
