// What build.cjs makes of src/.
#pragma once

#include <string_view>

namespace startrail::viewer {

// One HTML file with all its code. A report's data goes in place of kReportMark.
std::string_view PageHtml();
inline constexpr std::string_view kReportMark = "<!--report-->";

// JSON: what each view declares, and the panels of the overview. See src/view.ts.
std::string_view ViewDeclarations();

}  // namespace startrail::viewer
