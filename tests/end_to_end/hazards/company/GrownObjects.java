// As an agent, prints the sizes of a Thread, of a subclass's instance, of a Class and of a method handle's MemberName.
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;

public class GrownObjects {
    static class Worker extends Thread { byte small; long wide; Object reference; }

    static Instrumentation sizes;
    static Worker kept;

    public static void premain(String unused, Instrumentation instrumentation) { sizes = instrumentation; }

    public static void main(String[] args) throws Exception {
        Object handle = MethodHandles.lookup().findStatic(Math.class, "tan", MethodType.methodType(double.class, double.class));
        Field member = handle.getClass().getDeclaredField("member");
        member.setAccessible(true);
        for (Object object : new Object[] {new Thread(), kept = new Worker(), Worker.class, member.get(handle)}) {
            System.out.println(sizes.getObjectSize(object) + " " + object.getClass().getDeclaredFields().length);
        }
    }
}
