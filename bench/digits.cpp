// Prints the seconds that bare to_chars needs for all the numbers in a file. Usage: digits FILE
#include <algorithm>
#include <charconv>
#include <chrono>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

int main(int count, char** words) {
  if (count != 2) return 2;
  std::ifstream file(words[1]);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  std::vector<double> numbers;
  for (const char* next = text.data(); next < text.data() + text.size(); ++next) {
    double number = 0;
    const auto [end, error] = std::from_chars(next, text.data() + text.size(), number);
    if (error != std::errc()) continue;
    numbers.push_back(number);
    next = end;
  }

  std::vector<char> out(32 * numbers.size());
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    char* end = out.data();
    for (const double number : numbers) end = std::to_chars(end, end + 32, number).ptr;
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  std::cout << best.count() << '\n';
}
