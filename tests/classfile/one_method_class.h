// Builds a class T with one method, static int m(int), by hand.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "classfile/bytes.h"

namespace startrail {

inline std::string Bytecode(std::initializer_list<int> bytes) {
  return {bytes.begin(), bytes.end()};
}

// Version 49 needs no frames.
inline std::string OneMethodClass(const std::string& bytecode) {
  std::string out;
  const auto put = [&](std::initializer_list<uint32_t> numbers) {
    for (const uint32_t number : numbers) PutU2(out, number);
  };
  put({0xcafe, 0xbabe, 0, 49, 8});
  for (const std::string text : {"T", "java/lang/Object", "m", "(I)I", "Code"}) {
    PutU1(out, 1);
    PutU2(out, text.size());
    out += text;
  }
  out += Bytecode({7, 0, 1, 7, 0, 2});
  put({0x21, 6, 7, 0, 0, 1});  // flags, this, super, interfaces, fields, methods
  put({9, 3, 4, 1, 5});        // flags, name, descriptor, attributes, "Code"
  PutU4(out, 12 + bytecode.size());
  put({2, 1});  // stack, locals
  PutU4(out, bytecode.size());
  out += bytecode;
  put({0, 0, 0});  // handlers, the code's attributes, the class's
  return out;
}

}  // namespace startrail
