// Writes to stdout 600 sales: of apples for 50 cents, pears for 70 and plums for 90, as 3 : 2 : 1.
#include <array>
#include <iostream>

#include "tests/tools/viewer/shop_trace.h"

int main() {
  constexpr std::array<uint64_t, 6> kProducts = {1, 1, 1, 2, 2, 3};
  std::vector<startrail::Sale> sales;
  for (uint64_t i = 0; i < 600; ++i) {
    const uint64_t product = kProducts[i % kProducts.size()];
    sales.push_back({1 + i / 300, 1000 * (i + 1), product, product == 3,
                     static_cast<int64_t>(30 + 20 * product)});
  }
  std::cout << startrail::WriteShopTrace(sales);
}
