// Byte Buddy's advice goes into Shop.price: it skips every other call, and counts the exits. As an agent this class adds it
// before Shop loads. With the argument "late" it attaches itself, and retransforms Shop while a frame of Shop.run is live.
import static net.bytebuddy.matcher.ElementMatchers.named;

import java.lang.instrument.Instrumentation;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;

public class Advised {
    public static int calls, exits;

    static class Skipping {
        @Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class)
        static boolean enter() { return calls++ % 2 == 1; }

        @Advice.OnMethodExit(backupArguments = false)
        static void exit() { exits++; }
    }

    static class Tax { static int rate = Integer.parseInt("2"); }

    static class Shop {
        int price(String item) {
            try { return item.length() * 2; } catch (NullPointerException e) { return -1; }
        }

        static int run(Runnable meanwhile) {
            meanwhile.run();
            int sum = Tax.rate;
            for (int i = 0; i < 10; i++) sum += new Shop().price(i == 4 ? null : "tea");
            return sum;
        }
    }

    public static void premain(String unused, Instrumentation instrumentation) {
        new AgentBuilder.Default().disableClassFormatChanges().with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION)
                .with(AgentBuilder.Listener.StreamWriting.toSystemOut().withErrorsOnly()).type(named("Advised$Shop"))
                .transform((builder, type, loader, module, domain) -> builder.visit(Advice.to(Skipping.class).on(named("price"))))
                .installOn(instrumentation);
    }

    public static void main(String[] args) {
        int sum = Shop.run(() -> { if (args.length > 0) premain("", ByteBuddyAgent.install()); });
        System.out.println("sum " + sum + " exits " + exits);
    }
}
