// The files below python/, built into the executable so that it needs none beside it.
#pragma once

#include <map>
#include <string_view>

namespace startrail::viewer {

// By relative path, such as "heapscript/host.py".
using PythonFileMap = std::map<std::string_view, std::string_view>;
const PythonFileMap& PythonFiles();

}  // namespace startrail::viewer
