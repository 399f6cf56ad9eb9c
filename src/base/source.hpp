#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace saltus {

/// A place as people count it: from 1, in characters.
struct Position {
  int line = 0;
  int column = 0;
};

/// One file of a program, as UTF-8 with "\n" line ends.
class Source {
 public:
  Source(std::string path, std::string text, int index = 0);

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  /// The file's rank among those of its program; the top file is 0.
  int index() const { return index_; }

  int line_at(std::uint32_t offset) const;
  Position position(std::uint32_t offset) const;
  std::string_view line(int number) const;

 private:
  std::string path_;
  std::string text_;
  int index_;
  std::vector<std::uint32_t> line_starts_;
};

/// A stretch of a source, in bytes. A span without a source names no place.
struct Span {
  const Source* source = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  std::string_view text() const;
  int line() const { return source ? source->line_at(begin) : 0; }
  Position start() const { return source ? source->position(begin) : Position{}; }
  Span to(const Span& last) const { return {source, begin, last.end}; }
  /// The empty span just after this one.
  Span after() const { return {source, end, end}; }

  bool operator==(const Span&) const = default;
};

}  // namespace saltus
