package shop;

import static org.junit.Assert.assertEquals;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.OrderWith;
import org.junit.runner.manipulation.Ordering;

@OrderWith(Junit4Test.Shuffled.class)
public class Junit4Test {
  public static final class Shuffled implements Ordering.Factory {
    @Override
    public Ordering create(Ordering.Context context) {
      return new Ordering() {
        @Override
        protected List<Description> orderItems(Collection<Description> tests) {
          List<Description> order = new ArrayList<>(tests);
          Collections.shuffle(order);
          return order;
        }
      };
    }
  }

  @Test
  public void orders() {
    assertEquals(300, Shop.distinctOrders(1000));
  }

  @Test
  public void offer() {
    assertEquals("s", Shop.firstOffer());
  }

  @Test
  public void baskets() {
    assertEquals(208, Shop.fillBaskets());
  }

  @Test
  public void receipt() {
    assertEquals(109, Shop.receipt().length());
  }

  @Test
  public void parallel() {
    assertEquals(2016, Shop.countInParallel());
  }

  @Test
  public void pool() throws Exception {
    assertEquals(832, Shop.countOnPool());
  }

  @Test
  public void stages() {
    assertEquals(210, Shop.countInStages());
  }

  @Test
  public void stubbed() {
    Shop.Prices prices = mock(Shop.Prices.class);
    when(prices.of("tea")).thenReturn(3);
    assertEquals(6, Shop.total(prices, "tea", "jam", "tea"));
  }

  @Test
  public void verified() {
    Shop.Prices prices = mock(Shop.Prices.class);
    Shop.total(prices, "oil");
    verify(prices).of("oil");
  }

  // JUnit runs this one on a thread of its own.
  @Test(timeout = 600_000, expected = NumberFormatException.class)
  public void refused() {
    Integer.parseInt(Shop.firstOffer());
  }
}
