#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace saltus {

/// Turns the bytes of a text file into UTF-8 with "\n" line ends and no invisible formatting characters.
/// Reads UTF-8, UTF-16 and UTF-32; bytes that are not UTF-8 count as Windows-1252, which includes Latin-1.
std::string decode_text(std::string_view bytes);

/// Removes the first character from non-empty UTF-8. A byte that is not part of one gives U+FFFD.
char32_t take_character(std::string_view& text);
void append_character(std::string& text, char32_t character);
std::size_t character_count(std::string_view text);

/// The shortest text that reads back as the same double, whatever the locale.
std::string number_text(double number);
/// Appends the same.
void append_number(std::string& text, double number);
/// The number that is the whole of the text, if it is one.
std::optional<double> parse_number(std::string_view text);

bool equal_ignoring_case(std::string_view a, std::string_view b);
/// One line of at most about `length` characters, for quoting in a message.
std::string excerpt(std::string_view text, std::size_t length = 60);
/// "1 item", "2 items".
std::string counted(std::size_t count, std::string_view noun);
/// "`a`, `b` and `c`", cut short if there are many.
std::string listed(const std::vector<std::string>& names);
/// "did you mean `angle`?", or nothing if no candidate is close.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace saltus
