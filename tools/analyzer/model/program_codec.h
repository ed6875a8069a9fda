// A Program's classes as bytes, in three pieces that can be read apart. They are for temporary
// files and caches, so the form may change together with kIndexVersion.
#pragma once

#include <string>
#include <string_view>

#include "tools/analyzer/model/program.h"

namespace startrail {

std::string EncodeNames(const Program& program);
std::string EncodeFiles(const Program& program);
std::string EncodeTables(const Program& program);

void DecodeNames(std::string_view bytes, Program& program);
// Comes after DecodeNames.
void DecodeFiles(std::string_view bytes, Program& program);
FlowTables DecodeTables(std::string_view bytes);

}  // namespace startrail
