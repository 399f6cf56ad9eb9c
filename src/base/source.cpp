#include "base/source.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace saltus {

Source::Source(std::string path, std::string text, int index)
    : path_(std::move(path)), text_(std::move(text)), index_(index), line_starts_{0} {
  for (std::uint32_t offset = 0; offset < text_.size(); ++offset) {
    if (text_[offset] == '\n') line_starts_.push_back(offset + 1);
  }
}

int Source::line_at(std::uint32_t offset) const {
  return static_cast<int>(std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin());
}

Position Source::position(std::uint32_t offset) const {
  const int number = line_at(offset);
  const std::uint32_t start = line_starts_[number - 1];
  return {number, 1 + static_cast<int>(character_count(std::string_view(text_).substr(start, offset - start)))};
}

std::string_view Source::line(int number) const {
  const std::string_view rest = std::string_view(text_).substr(line_starts_[number - 1]);
  return rest.substr(0, rest.find('\n'));
}

std::string_view Span::text() const {
  return source ? std::string_view(source->text()).substr(begin, end - begin) : std::string_view();
}

}  // namespace saltus
