// Writes a table for people or for programs.
#pragma once

#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>

#include "tools/analyses/costs.h"
#include "tools/table/table.h"

namespace startrail {

// Takes one line with its newline. False stops the writer.
using LineSink = std::function<bool(std::string_view)>;

LineSink SinkFor(std::ostream& out);

// Each writes at most `limit` rows.
void WriteTableText(const Table& table, uint64_t limit, const LineSink& out);
void WriteTableTsv(const Table& table, uint64_t limit, const LineSink& out);
void WriteTableCsv(const Table& table, uint64_t limit, const LineSink& out);
void WriteTableJsonLines(const Table& table, uint64_t limit, const LineSink& out);

// 1,234 or 1.23 ms
std::string ReadableAmount(const Measure& measure, uint64_t amount);
// 1,234 bytecodes or 1.23 ms
std::string AmountWithUnit(const Measure& measure, uint64_t amount);
// 12.3%
std::string ReadableShare(Ratio share);

}  // namespace startrail
