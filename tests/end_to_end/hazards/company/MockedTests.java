// Runs JUnit 5 tests that mock a final class. It needs Mockito's inline mock maker.
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import org.junit.jupiter.api.Test;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

public class MockedTests {
    static final class Price {
        int of(int amount) { return amount * 2; }
    }

    static class PriceTest {
        @Test void plain() {
            for (int i = 0; i < 3; i++) assertEquals(42, new Price().of(21));
        }

        @Test void stubbed() {
            Price stub = mock(Price.class);
            when(stub.of(21)).thenReturn(7);
            for (int i = 0; i < 4; i++) assertEquals(7, stub.of(21));
            verify(stub, times(4)).of(21);
        }

        @Test void spied() {
            Price spy = spy(new Price());
            for (int i = 0; i < 2; i++) assertEquals(42, spy.of(21));
        }
    }

    public static void main(String[] args) {
        SummaryGeneratingListener summary = new SummaryGeneratingListener();
        LauncherFactory.create().execute(
                LauncherDiscoveryRequestBuilder.request().selectors(selectClass("MockedTests$PriceTest")).build(), summary);
        System.out.println("passed " + summary.getSummary().getTestsSucceededCount());
    }
}
