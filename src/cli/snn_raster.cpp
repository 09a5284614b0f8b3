#include "cli/snn_raster.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "formats/text.hpp"
#include "runtime/errors.hpp"

namespace myelin::cli {
namespace {

using detail::concat;

constexpr std::size_t kMostPanels = 12;
constexpr std::size_t kMostColumns = 1000;
constexpr std::size_t kMostRows = 96;
constexpr std::size_t kMostCells = 250'000;

// In pixels.
constexpr double kLeft = 72;
constexpr double kPlotWidth = 1000;
constexpr double kWidth = kLeft + kPlotWidth + 36;
constexpr double kHeadingHeight = 54;
constexpr double kCaptionHeight = 34;
constexpr double kThinnestMark = 2;

/// From the fewest spikes in a cell to the most.
using Shades = std::array<const char*, 4>;
constexpr Shades kBlues = {"#8fb4dc", "#5589c4", "#2a5c9e", "#0d2f63"};
constexpr Shades kGreys = {"#adadad", "#848484", "#585858", "#262626"};

std::string escaped(std::string_view text, std::size_t longest) {
  const std::string plain =
      formats::printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
  std::string xml;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const std::string_view three = std::string_view(plain).substr(i, 3);
    // XML has no U+FFFE or U+FFFF.
    if (three == "\xEF\xBF\xBE" || three == "\xEF\xBF\xBF") {
      xml += '?';
      i += 2;
      continue;
    }
    const char c = plain[i];
    xml += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return xml;
}

std::string text_at(double x, double y, const std::string& attributes, const std::string& xml) {
  return concat("<text x='", x, "' y='", y, "' ", attributes, '>', xml, "</text>\n");
}

/// 1, 2 or 5 times a power of ten, for at most ten steps.
std::size_t axis_step(std::size_t ticks) {
  for (std::size_t power = 1;; power *= 10) {
    for (const std::size_t step : {power, 2 * power, 5 * power}) {
      if (ticks <= 10 * step) return step;
    }
  }
}

}  // namespace

double Raster::Panel::height() const { return std::clamp(8.0 * rows, 36.0, 2.0 * kMostRows); }

Raster::Raster(const SpikingModel& model, std::size_t ticks)
    : ticks_(ticks),
      ticks_in_column_(ceil_div(ticks, kMostColumns)),
      columns_(ceil_div(ticks, ticks_in_column_)) {
  for (std::size_t index = 0; index < model.nodes().size(); ++index) {
    const ModelNode& node = model.nodes()[index];
    if (!node.sources.empty() && !(node.has_membrane && node.gives_spikes)) continue;
    // The last layer is the one that matters most.
    if (panels_.size() == kMostPanels) {
      panels_.pop_back();
      ++left_out_;
    }
    panels_.push_back({index, node});
  }
  const std::size_t most_rows = std::min(kMostRows, kMostCells / columns_ / panels_.size());
  for (Panel& panel : panels_) {
    panel.neurons_in_row = ceil_div(panel.facts.size, most_rows);
    panel.rows = ceil_div(panel.facts.size, panel.neurons_in_row);
    panel.cells.resize(panel.rows * columns_);
  }
}

std::vector<std::size_t> Raster::nodes() const {
  std::vector<std::size_t> nodes(panels_.size());
  std::ranges::transform(panels_, nodes.begin(), &Panel::node);
  return nodes;
}

void Raster::add(std::size_t node, std::size_t tick, std::span<const float> output) {
  const auto panel = std::ranges::find(panels_, node, &Panel::node);
  if (panel == panels_.end()) return;
  for (std::size_t i = 0; i < output.size(); ++i) {
    if (output[i] == 0) continue;
    panel->cells[i / panel->neurons_in_row * columns_ + tick / ticks_in_column_] +=
        panel->facts.gives_spikes ? output[i] : 1;
  }
}

/// A path for each shade, in units of cells, with a stroke for each run of cells in a row.
std::string Raster::marks(const Panel& panel, double top) const {
  const Shades& shades = panel.facts.gives_spikes ? kBlues : kGreys;
  const double most = std::ranges::max(panel.cells);
  const auto shade_of = [&](double cell) {
    return cell == 0 ? 0 : static_cast<int>(std::ceil(std::sqrt(cell / most) * shades.size()));
  };
  const double cell_width = kPlotWidth * ticks_in_column_ / ticks_;
  const double cell_height = panel.height() * panel.neurons_in_row / panel.facts.size;
  const auto least_length = static_cast<std::size_t>(std::ceil(kThinnestMark / cell_width));

  std::array<std::string, kBlues.size()> paths;
  for (std::size_t row = 0; row < panel.rows; ++row) {
    const std::span cells = std::span(panel.cells).subspan(row * columns_, columns_);
    for (std::size_t first = 0, end = 0; first < columns_; first = end) {
      const int shade = shade_of(cells[first]);
      while (end < columns_ && shade_of(cells[end]) == shade) ++end;
      if (shade == 0) continue;
      paths[shade - 1] += 'M' + std::to_string(first) + ' ' + std::to_string(row) + 'h' +
                          std::to_string(std::max(end - first, least_length));
    }
  }
  // The inner svg clips the last row and column, which may be short.
  std::string xml = concat("<svg x='", kLeft, "' y='", top, "' width='", kPlotWidth, "' height='",
                           panel.height(), "'><g transform='scale(", cell_width, ' ', cell_height,
                           ") translate(0 .5)' stroke-width='", cell_height < 4 ? 1 : 0.8, "'>\n");
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!paths[i].empty()) xml += concat("<path stroke='", shades[i], "' d='", paths[i], "'/>\n");
  }
  return xml + "</g></svg>\n";
}

std::string Raster::frame(const Panel& panel, double top) const {
  const ModelNode& node = panel.facts;
  const double bottom = top + panel.height();
  const auto total =
      static_cast<std::size_t>(std::reduce(panel.cells.begin(), panel.cells.end(), 0.0));
  std::string caption = concat(
      node.type, ' ', formats::shape_text(node.shape), ": ",
      formats::counted(total, node.gives_spikes ? "spike" : "nonzero value"),
      panel.neurons_in_row == 1 ? "" : concat("; ", panel.neurons_in_row, " neurons in a row"));
  std::string xml = text_at(kLeft, top - 7, "",
                            concat("<tspan font-weight='bold'>", escaped(node.name, 60),
                                   "</tspan><tspan dx='8'>", escaped(caption, 90), "</tspan>"));
  for (std::size_t tick = 0; tick <= ticks_; tick += axis_step(ticks_)) {
    xml += concat("<path stroke='#e6e6e6' d='M", kLeft + kPlotWidth * tick / ticks_, ' ', top, 'V',
                  bottom, "'/>\n");
  }
  xml += concat("<rect x='", kLeft, "' y='", top, "' width='", kPlotWidth, "' height='",
                panel.height(), "' fill='none' stroke='#999'/>\n");
  const std::string label = "text-anchor='end' font-size='11'";
  xml += text_at(kLeft - 6, node.size == 1 ? (top + bottom) / 2 + 4 : top + 9, label, "0");
  if (node.size > 1) xml += text_at(kLeft - 6, bottom, label, std::to_string(node.size - 1));
  return xml;
}

std::string Raster::svg(const std::string& title, const std::string& subtitle) const {
  std::string body = text_at(kLeft, 26, "font-size='17' font-weight='bold'", escaped(title, 80)) +
                     text_at(kLeft, 46, "fill='#555'", escaped(subtitle, 160));
  double y = kHeadingHeight;
  for (const Panel& panel : panels_) {
    y += kCaptionHeight;
    body += frame(panel, y) + marks(panel, y);
    y += panel.height();
  }
  const std::string centred = "text-anchor='middle'";
  body += text_at(
      0, 0,
      concat(centred, " transform='translate(16 ", (kHeadingHeight + y) / 2 + 16, ") rotate(-90)'"),
      "neuron");
  for (std::size_t tick = 0; tick <= ticks_; tick += axis_step(ticks_)) {
    body += text_at(kLeft + kPlotWidth * tick / ticks_, y + 17, centred, std::to_string(tick));
  }
  body += text_at(kLeft + kPlotWidth / 2, y + 37, centred, "tick");

  std::string legend = "Within a panel, darker is more.";
  if (ticks_in_column_ != 1) legend += concat(" A column holds ", ticks_in_column_, " ticks.");
  if (left_out_ != 0) {
    legend += " Left out, before the last panel: " + formats::counted(left_out_, "layer") + '.';
  }
  body += text_at(kLeft, y + 56, "fill='#555' font-size='11'", legend);
  const double height = y + 68;
  return concat("<svg xmlns='http://www.w3.org/2000/svg' width='", kWidth, "' height='", height,
                "' viewBox='0 0 ", kWidth, ' ', height,
                "' font-family='sans-serif' font-size='13'>\n<title>", escaped(title, 80),
                "</title>\n<rect width='100%' height='100%' fill='white'/>\n", body, "</svg>\n");
}

}  // namespace myelin::cli
