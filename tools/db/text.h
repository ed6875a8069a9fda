// The knowledge base holds only text that every SQLite client can read: UTF-8 without NULs.
#pragma once

#include <string>
#include <string_view>

namespace startrail::db {

// Puts U+FFFD for each NUL, lone surrogate and byte that is not UTF-8.
std::string Storable(std::string_view text);

// Storable, of the text that EscapeText was given.
std::string Unescape(std::string_view escaped);

}  // namespace startrail::db
