#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "app/commands.hpp"
#include "app/output_files.hpp"
#include "app/recording.hpp"
#include "base/browser.hpp"
#include "output/page.hpp"
#include "output/trace_writer.hpp"

namespace saltus {
namespace {

/// A model cannot start with a brace. Throws an Error for other JSON.
bool is_trace(const std::string& path) {
  std::string start(4096, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  const std::size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  if (first == std::string::npos || start[first] != '{') return false;
  if (start.find("saltus-trace") != std::string::npos) return true;
  throw Error(fmt::format("`{}` is neither a model nor a trace", path), "a trace is what `saltus run --trace` writes");
}

void copy_trace(const std::string& path, OutputFile& page) {
  std::ifstream trace(path, std::ios::binary);
  page.text() += trace_element_start;
  for (std::string line; std::getline(trace, line); page.end_record()) append_to_element(page.text(), line += '\n');
  page.text() += trace_element_end;
}

std::string temporary_page() {
  std::error_code ignored;
  std::string path = std::filesystem::temp_directory_path(ignored) / "saltus-XXXXXX.html";
  const int descriptor = ::mkstemps(path.data(), std::strlen(".html"));
  if (descriptor < 0)
    throw Error(fmt::format("cannot write `{}`: {}", path, std::strerror(errno)), "choose a file with --html");
  ::close(descriptor);
  return path;
}

}  // namespace

ExitCode view_command(const ViewArguments& arguments, Console& console) {
  OutputFiles files;
  std::vector<LoadedModel> models;  // without a program for a trace
  for (const std::string& path : arguments.files) {
    models.push_back(is_trace(path) ? LoadedModel() : load_model(path, arguments, console));
    models.back().program ? files.protect_sources(*models.back().program) : files.protect(path);
  }
  OutputFile& page = *files.open(arguments.page.empty() ? temporary_page() : arguments.page);
  files.begin();

  ExitCode worst = Finished;
  page.text() += page_start();
  for (std::size_t i = 0; i < models.size() && worst != InterruptedByUser; ++i) {
    if (!models[i].program) {
      copy_trace(arguments.files[i], page);
      continue;
    }
    std::vector<std::unique_ptr<Observer>> observers;
    observers.push_back(make_trace_writer(page, {{},
                                                 models[i].options.overrides,
                                                 std::string(trace_element_start),
                                                 std::string(trace_element_end),
                                                 [&](const Diagnostic& warning) { console.show(warning); },
                                                 arguments.every.has_value()}));
    worst = std::max(worst, record_run(models[i], std::move(observers), arguments.every, console));
  }
  page.text() += page_end();
  page.flush();
  if (!page.failure().empty()) {
    console.show(Error(fmt::format("cannot write `{}`: {}", page.path(), page.failure())).diagnostic);
    return FailedDuringRun;
  }
  if (page.path() == "-") return worst;
  const std::string path = canonical_path(page.path());
  print(fmt::format(
      fmt::runtime(!arguments.no_open && open_in_browser(path) ? "Opened {}\n" : "Open this page in a browser: {}\n"),
      path));
  return worst;
}

}  // namespace saltus
