// A tracer must add no field, method, interface or class initialiser and change no modifier or annotation:
// reflection and the default serialVersionUID must read the same as without it.
import java.io.*;
import java.lang.annotation.*;
import java.util.*;

public class ReflectionShape {
    @Retention(RetentionPolicy.RUNTIME) @Target({ElementType.METHOD, ElementType.PARAMETER, ElementType.TYPE_USE})
    @interface Mark { int value() default 3; }

    @SuppressWarnings("serial") static class Plain implements Serializable {  // has no static initialiser, which is part of the default UID
        int count = 4;
        transient long cache = 9;
        public synchronized int bump() { return ++count; }
        public static synchronized void shared() { }
        native void neverLinked();
        @Mark(8) <T extends Comparable<T>> List<T> generic(@Mark T item) throws IOException {
            @Mark List<@Mark T> list = new @Mark ArrayList<>();  // type annotations hold bytecode offsets
            if (item instanceof @Mark String) list.add(item);
            return list;
        }
    }
    @SuppressWarnings("serial") static class WithInit implements Serializable { static final Object LOCK = new Object(); }
    sealed interface Shape extends Serializable permits Point { default int sides() { return 0; } }
    record Point(int x, long y) implements Shape { }

    static void list(String label, Object[] members) {
        TreeSet<String> sorted = new TreeSet<>();
        for (Object m : members) sorted.add(m.toString());
        for (String s : sorted) System.out.println("  " + label + " " + s);
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> c : new Class<?>[] {Plain.class, WithInit.class, Shape.class, Point.class}) {
            System.out.println(c.toGenericString().replace("sealed ", "") + " sealed " + c.isSealed()
                    + " uid " + ObjectStreamClass.lookup(c).getSerialVersionUID() + " host " + c.getNestHost().getName());
            list("implements", c.getInterfaces());
            list("field", c.getDeclaredFields());
            list("constructor", c.getDeclaredConstructors());
            list("method", c.getDeclaredMethods());
        }
        var generic = Plain.class.getDeclaredMethod("generic", Comparable.class);
        System.out.println(generic.toGenericString() + " mark " + generic.getAnnotation(Mark.class).value()
                + " " + generic.getParameterAnnotations()[0].length + " " + new Plain().generic("x"));
        System.out.println("Object fields " + Object.class.getDeclaredFields().length + " methods " + Object.class.getMethods().length);
        try { new Plain().neverLinked(); } catch (UnsatisfiedLinkError e) { System.out.println(e.getMessage()); }

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(new Object[] {new Plain(), new Point(1, 2)}); }
        Object[] back = (Object[]) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        System.out.println("stream " + Arrays.hashCode(bytes.toByteArray()) + " " + ((Plain) back[0]).bump() + " " + back[1]);
    }
}
