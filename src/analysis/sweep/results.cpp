#include "analysis/sweep/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>
#include <set>
#include <span>
#include <sstream>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "output/csv.hpp"

namespace saltus {
namespace {

constexpr std::string_view format_tag = "f1-";
constexpr std::size_t hash_digits = 16;

/// The apostrophe that `append_text_cell` puts before text that a spreadsheet would run.
void skip_formula_guard(std::istream& in) {
  if (in.peek() != '\'') return;
  in.get();
  if (std::string_view(" =+-@\t\r").find(static_cast<char>(in.peek())) == std::string_view::npos) in.unget();
}

/// Nothing at the end of the file, or for a line that the end cuts short.
std::optional<Row> read_csv_line(std::istream& in) {
  Row row(1);
  bool quoted = false;
  for (char c = 0; in.get(c);) {
    if (c == '"' && quoted && in.peek() == '"') {
      row.back() += static_cast<char>(in.get());
    } else if (c == '"') {
      quoted = !quoted;
      if (quoted) skip_formula_guard(in);
    } else if (quoted || (c != ',' && c != '\n' && c != '\r')) {
      row.back() += c;
    } else if (c == ',') {
      row.emplace_back();
    } else if (c == '\n') {
      return row;
    }
  }
  return std::nullopt;
}

/// No axes if it is not an id in this format.
Grid grid_of(const std::string& id) {
  Grid grid;
  if (!id.starts_with(format_tag) || id.size() <= format_tag.size() + hash_digits) return grid;
  std::istringstream in(id.substr(format_tag.size() + hash_digits));
  char separator = 0;
  for (std::size_t length = 0; in >> separator >> length && length > 0;) grid.lengths.push_back(length);
  return grid;
}

/// `shards` is the spacing of the runs within each file, or 0 if no file has two.
Error missing_runs(const Results& merged, std::size_t shards) {
  std::vector<std::string> names;
  std::set<std::size_t> seen;
  for (std::size_t run = 0; run < merged.grid.runs(); ++run) {
    if (merged.rows.contains(run)) continue;
    if (shards <= 1) names.push_back(std::to_string(run));
    if (shards > 1 && seen.insert(run % shards).second) names.push_back(fmt::format("{}/{}", run % shards, shards));
  }
  const char* noun = shards > 1 ? "shard" : "run";
  return Error(fmt::format("the files lack {} of {}: {}{} {} {} missing or unfinished",
                           merged.grid.runs() - merged.rows.size(), counted(merged.grid.runs(), "run"), noun,
                           names.size() == 1 ? "" : "s", listed(names), names.size() == 1 ? "is" : "are"),
               "repeat that shard's command: it keeps the rows that it has");
}

}  // namespace

std::string Results::make_id(std::string_view description, const Grid& grid) {
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a, which unlike std::hash is the same on every machine
  for (const unsigned char c : description) hash = (hash ^ c) * 0x100000001B3;
  std::string id = fmt::format("{}{:0{}x}", format_tag, hash, hash_digits);
  for (std::size_t i = 0; i < grid.lengths.size(); ++i) id += (i == 0 ? '-' : 'x') + std::to_string(grid.lengths[i]);
  return id;
}

Results Results::read(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw Error(fmt::format("cannot read `{}`: {}", path, std::strerror(errno)));
  Results results{read_csv_line(in).value_or(Row())};
  const Row& header = results.header;
  if (header.size() <= std::size(closing_columns) ||
      !std::ranges::equal(closing_columns, std::span(header).last(std::size(closing_columns)))) {
    throw Error(fmt::format("`{}` is not the CSV of a sweep", path));
  }
  while (std::optional<Row> row = read_csv_line(in)) {
    const auto damaged = [&](std::string_view fault) {
      return Error(fmt::format("row {} of `{}` {}", results.rows.size() + 1, path, fault));
    };
    if (row->size() != header.size()) throw damaged("has the wrong number of cells");
    if (results.rows.empty()) results.grid = grid_of(results.id = row->back());
    if (results.grid.lengths.empty() || results.grid.lengths.size() > results.status_column())
      throw damaged("is not in a format that this version reads");
    if (row->back() != results.id) throw damaged("belongs to another sweep");
    const double run = parse_number((*row)[row->size() - 2]).value_or(-1);
    if (!(run >= 0 && run < static_cast<double>(results.grid.runs())) || run != std::floor(run))
      throw damaged("has no valid run number");
    if (!results.rows.try_emplace(static_cast<std::size_t>(run), std::move(*row)).second)
      throw damaged("repeats a run");
  }
  return results;
}

std::size_t Results::finished_runs() const {
  return std::ranges::count_if(rows, [&](const auto& entry) { return entry.second[status_column()] == "finished"; });
}

std::string Results::table() const {
  Table table{header};
  for (const auto& [run, row] : rows) {
    table.push_back(row);
    for (std::string& cell : std::span(table.back()).subspan(grid.lengths.size())) {
      if (const std::optional<double> number = parse_number(cell)) cell = fmt::format("{:.6g}", *number);
    }
  }
  for (Row& row : table) row.resize(row.size() - 2);  // the run and the sweep are for programs
  return aligned(table);
}

void append_csv_line(std::string& out, const Row& row) {
  for (const std::string& cell : row) {
    parse_number(cell) ? void(out += cell) : append_text_cell(out, cell);
    out += &cell == &row.back() ? '\n' : ',';
  }
}

Results merge_results(const std::vector<std::string>& paths) {
  Results merged;
  std::string first_path;
  std::size_t shards = 0;
  for (const std::string& path : paths) {
    Results part = Results::read(path);
    if (part.rows.empty()) continue;
    if (first_path.empty()) {
      merged = {part.header, part.id, part.grid};
      first_path = path;
    }
    if (part.id != merged.id || part.header != merged.header) {
      throw Error(fmt::format("`{}` and `{}` come from different sweeps", first_path, path),
                  "all shards need the same model, options and version of Saltus");
    }
    for (auto& [run, row] : part.rows) {
      shards = std::gcd(shards, run - part.rows.begin()->first);
      const auto [entry, added] = merged.rows.try_emplace(run, row);
      if (!added && entry->second != row)
        throw Error(fmt::format("`{}` and an earlier file disagree about run {}", path, run));
    }
  }
  if (merged.rows.empty()) throw Error("the files have no rows: every shard is missing or unfinished");
  if (merged.rows.size() < merged.grid.runs()) throw missing_runs(merged, shards);
  return merged;
}

}  // namespace saltus
