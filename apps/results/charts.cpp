#include "results/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/format.hpp"

namespace xs::apps {
namespace {

constexpr double kWidth = 900, kHeight = 380, kLeft = 70, kRight = 690, kTop = 14, kBottom = 330;
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                 "#e69f00", "#56b4e9", "#6a3d9a", "#555555"};

std::string svg(double height, const std::string& body) {
  return formatted(R"(<svg viewBox="0 0 {} {}" role="img">{}</svg>)", kWidth, height, body);
}

std::string text(double x, double y, const char* anchor, std::string_view content, std::string_view more = "") {
  return formatted(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor, more,
                   escape_html(content));
}

std::string box(double x, double y, double width, double height, const char* colour) {
  return formatted(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x, y, width, height,
                   colour);
}

std::string dot(double x, double y, double radius, const char* colour, const std::string& label) {
  return formatted(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}" fill-opacity=".75"><title>{}</title></circle>)",
                   x, y, radius, colour, escape_html(label));
}

// Maps values to pixels. The axis begins and ends at round numbers.
class Scale {
 public:
  Scale(const Axis& axis, const std::vector<double>& values, double from, double to)
      : is_logarithmic_(axis.is_logarithmic), from_(from), to_(to) {
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    low_ = is_logarithmic_ ? std::floor(std::log10(*least)) : 0;
    const double span = std::max(is_logarithmic_ ? std::log10(*most) - low_ : *most > 0 ? *most : 1, 1e-9);
    const double decade = std::pow(10, std::floor(std::log10(span / 7)));
    step_ = is_logarithmic_ ? std::ceil(span / 10) : decade * (span / decade <= 14 ? 2 : span / decade <= 35 ? 5 : 10);
    steps_ = static_cast<int>(std::ceil(span / step_));
  }

  [[nodiscard]] double pixel(double value) const {
    return from_ + (to_ - from_) * ((is_logarithmic_ ? std::log10(value) : value) - low_) / (steps_ * step_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    for (int step = 0; step <= steps_; ++step)
      values.push_back(is_logarithmic_ ? std::pow(10, low_ + step * step_) : step * step_);
    return values;
  }

 private:
  bool is_logarithmic_;
  double from_, to_, low_, step_;
  int steps_;
};

std::string frame(const Axis& x_axis, const Scale& x, const Axis& y_axis, const Scale& y) {
  std::string body;
  for (const double tick : x.ticks())
    body += box(x.pixel(tick), kTop, 1, kBottom - kTop, "#ddd") +
            text(x.pixel(tick), kBottom + 18, "middle", short_number(tick));
  for (const double tick : y.ticks())
    body += box(kLeft, y.pixel(tick), kRight - kLeft, 1, "#ddd") +
            text(kLeft - 6, y.pixel(tick) + 4, "end", short_number(tick));
  return body + text((kLeft + kRight) / 2, kHeight - 8, "middle", x_axis.title) +
         text(-(kTop + kBottom) / 2, 14, "middle", y_axis.title, " transform=\"rotate(-90)\"");
}

std::string marks(const Series& series, const Scale& x, const Scale& y, const char* colour) {
  std::string corners, dots;
  for (const Point& point : series.points) {
    corners += formatted("{:.1f},{:.1f} ", x.pixel(point.x), y.pixel(point.y));
    dots += dot(x.pixel(point.x), y.pixel(point.y), 3.5, colour, point.label);
  }
  const std::string line = formatted(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"{}/>)", corners,
                                     colour, series.mark == Series::Mark::dashes ? R"( stroke-dasharray="6 4")" : "");
  return series.mark == Series::Mark::dots ? dots : series.mark == Series::Mark::line_and_dots ? line + dots : line;
}

}  // namespace

std::string short_number(double value) {
  return value >= 100 && value < 1e7 ? formatted("{:.0f}", value) : formatted("{:.3g}", value);
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += formatted("&#{};", int{c});
    }
  }
  return escaped;
}

std::string plot(const Axis& x_axis, const Axis& y_axis, std::vector<Series> series) {
  const auto shows = [](const Axis& axis, double value) {
    return std::isfinite(value) && (axis.is_logarithmic ? value > 0 : value >= 0);
  };
  std::vector<double> xs, ys;
  for (Series& one : series) {
    std::erase_if(one.points, [&](const Point& point) { return !shows(x_axis, point.x) || !shows(y_axis, point.y); });
    for (const Point& point : one.points) xs.push_back(point.x), ys.push_back(point.y);
  }
  std::erase_if(series, [](const Series& one) { return one.points.empty(); });
  if (series.empty()) return "";
  const Scale x(x_axis, xs, kLeft, kRight), y(y_axis, ys, kBottom, kTop);
  std::string body = frame(x_axis, x, y_axis, y);
  for (std::size_t index = 0; index < series.size(); ++index) {
    const char* colour = kColours.at(index % kColours.size());
    const double row = kTop + 20 * static_cast<double>(index);
    body += marks(series[index], x, y, colour) + box(kRight + 24, row, 12, 12, colour) +
            text(kRight + 42, row + 11, "start", series[index].name);
  }
  return svg(kHeight, body);
}

std::string sparkline(const std::vector<Point>& points, std::size_t marked) {
  constexpr double kLength = 300, kTall = 44, kMargin = 4;
  // A fifth to either side at least, so that noise looks small.
  double low = 0.8, high = 1.2;
  for (const Point& point : points) low = std::min(low, point.y), high = std::max(high, point.y);
  const auto height = [&](double value) { return kMargin + (kTall - 2 * kMargin) * (high - value) / (high - low); };
  const double step = (kLength - 2 * kMargin) / std::max(1.0, points.back().x);
  std::string body = box(0, height(1), kLength, 1, "#bbb");
  for (std::size_t index = 0; index < points.size(); ++index) {
    const Point& point = points[index];
    body += dot(kMargin + step * point.x, height(point.y), 2.5, kColours.at(index + marked >= points.size() ? 1 : 0),
                point.label);
  }
  return formatted(R"(<svg class="spark" viewBox="0 0 {} {}" role="img">{}</svg>)", kLength, kTall, body);
}

std::string paired_bars(const std::vector<BarPair>& pairs, const std::string& first_name,
                        const std::string& second_name, const std::string& unit) {
  constexpr double kStart = 170, kLength = 520, kRow = 30;
  if (pairs.empty()) return "";
  double most = 1e-300;
  for (const BarPair& pair : pairs) most = std::max({most, pair.first, pair.second});
  std::string body = box(kStart, 4, 12, 12, "#aaa") + text(kStart + 18, 15, "start", first_name) +
                     box(kStart + 100, 4, 12, 12, kColours[0]) + text(kStart + 118, 15, "start", second_name);
  double y = kRow;
  for (const BarPair& pair : pairs) {
    const std::string gain = pair.first > 0 ? formatted(", {:.2f}×", pair.second / pair.first) : "";
    body += text(kStart - 8, y + 16, "end", pair.label) + box(kStart, y, kLength * pair.first / most, 11, "#aaa") +
            box(kStart, y + 12, kLength * pair.second / most, 11, kColours[0]) +
            text(kStart + 8 + kLength * std::max(pair.first, pair.second) / most, y + 16, "start",
                 formatted("{} {}{}", short_number(pair.second), unit, gain));
    y += kRow;
  }
  return svg(y, body);
}

}  // namespace xs::apps
