// Keeps text from a traced program text in each output format. The input may be any bytes, and is
// mostly UTF-8 in which a lone surrogate takes three. The output is always valid UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace startrail {

// For terminals and TSV. Writes \\, \t, \n and \r; \uXXXX for other control characters, direction
// overrides and lone surrogates; and \xXX for bytes that are not UTF-8.
std::string EscapeText(std::string_view text);

// EscapeText, with \uXXXX for these ASCII characters too: for a format that gives them a meaning,
// and has no escapes of its own.
std::string EscapeTextAnd(std::string_view text, std::string_view characters);

// EscapeText, with a ' before what a spreadsheet would take for a formula or a quoted cell.
std::string EscapeCell(std::string_view text);

// EscapeCell, in quotes where RFC 4180 needs them.
std::string EscapeCsv(std::string_view text);

// A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string QuoteJson(std::string_view text);

// EscapeText, for XML content or an attribute value. XML itself cannot hold control characters.
std::string EscapeXml(std::string_view text);

}  // namespace startrail
