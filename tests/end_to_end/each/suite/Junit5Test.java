package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestMethodOrder(MethodOrderer.Random.class)
class Junit5Test {
  private final Shop.Prices prices = mock(Shop.Prices.class);

  @Test
  void orders() {
    assertEquals(300, Shop.distinctOrders(1000));
  }

  @Test
  void offer() {
    assertEquals("s", Shop.firstOffer());
  }

  @Test
  void baskets() {
    assertEquals(208, Shop.fillBaskets());
  }

  @Test
  void receipt() {
    assertEquals(109, Shop.receipt().length());
  }

  @Test
  void parallel() {
    assertEquals(2016, Shop.countInParallel());
  }

  @Test
  void pool() throws Exception {
    assertEquals(832, Shop.countOnPool());
  }

  @Test
  void stages() {
    assertEquals(210, Shop.countInStages());
  }

  @Test
  void stubbed() {
    when(prices.of(anyString())).thenAnswer(call -> call.<String>getArgument(0).length());
    assertEquals(7, Shop.total(prices, "tea", "figs"));
  }

  @Test
  void verified() {
    Shop.total(prices, "oil", "oil");
    verify(prices, times(2)).of("oil");
  }

  @Test
  void refused() {
    assertThrows(NumberFormatException.class, () -> Integer.parseInt(Shop.firstOffer()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 100})
  void sized(int count) {
    assertEquals(count, Shop.distinctOrders(count));
  }

  @RepeatedTest(4)
  void repeated() {
    assertEquals(208, Shop.fillBaskets());
  }

  @TestFactory
  Stream<DynamicTest> generated() {
    return IntStream.of(5, 50)
        .mapToObj(n -> DynamicTest.dynamicTest("of " + n, () -> Shop.distinctOrders(n)));
  }
}
