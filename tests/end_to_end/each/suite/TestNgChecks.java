package shop;

import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

@Test
public class TestNgChecks {
  @BeforeMethod
  public void prepare() {
    Shop.receipt();
  }

  @DataProvider
  public Object[][] sizes() {
    return new Object[][] {{1}, {10}};
  }

  public void baskets() {
    Shop.fillBaskets();
  }

  @Test(dataProvider = "sizes")
  public void sized(int count) {
    if (Shop.distinctOrders(count) > Integer.getInteger("most", 10)) throw new AssertionError();
  }
}
