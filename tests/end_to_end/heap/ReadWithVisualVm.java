// Prints what VisualVM's heap library finds in an HPROF file about the classes whose names start
// with a prefix: their counts and statics, and the fields and roots of those with one instance.
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.graalvm.visualvm.lib.jfluid.heap.FieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.JavaFrameGCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectFieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;

public class ReadWithVisualVm {
    private static final int SHOWN = 6;

    /** A long array shows only its last element. */
    static String show(Instance object, int depth) {
        if (object == null) return "null";
        String type = object.getJavaClass().getName();
        StringBuilder text = new StringBuilder();
        if (type.equals("java.lang.String")) {
            for (String latin1 : ((PrimitiveArrayInstance) object.getValueOfField("value")).getValues()) {
                text.append((char) Byte.parseByte(latin1));
            }
            return '"' + text.toString() + '"';
        }
        if (!object.getJavaClass().isArray() || depth == 2) return type;
        List<?> values = object instanceof ObjectArrayInstance
                ? ((ObjectArrayInstance) object).getValues()
                : ((PrimitiveArrayInstance) object).getValues();
        for (int i = values.size() > SHOWN ? values.size() - 1 : 0; i < values.size(); i++) {
            Object value = values.get(i);
            text.append(' ').append(value instanceof String ? value : show((Instance) value, depth + 1));
        }
        return type + "{" + values.size() + ":" + text + "}";
    }

    static void print(String line) {
        line.chars().forEach(c -> System.out.print(c >= ' ' && c <= '~' ? "" + (char) c : "#" + c));
        System.out.println();
    }

    static void printFields(List<FieldValue> fields) {
        for (FieldValue field : fields) {
            String value = field instanceof ObjectFieldValue
                    ? show(((ObjectFieldValue) field).getInstance(), 0) : field.getValue();
            print(field.getField().getDeclaringClass().getName() + "." + field.getField().getName()
                    + " = " + value);
        }
    }

    public static void main(String[] args) throws IOException {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        print("objects " + heap.getSummary().getTotalLiveInstances());
        print("java " + heap.getSystemProperties().getProperty("java.specification.version"));
        for (JavaClass type : heap.getAllClasses()) {
            if (!type.getName().startsWith(args[1])) continue;
            print(type.getName() + " count " + type.getInstancesCount());
            printFields(type.getStaticFieldValues());
            if (type.getInstancesCount() != 1) continue;
            Instance only = type.getInstances().get(0);
            printFields(only.getFieldValues());
            for (GCRoot root : heap.getGCRoots(only)) {
                if (!(root instanceof JavaFrameGCRoot)) continue;
                JavaFrameGCRoot local = (JavaFrameGCRoot) root;
                StackTraceElement frame = local.getThreadGCRoot().getStackTrace()[local.getFrameNumber()];
                print(type.getName() + " held by " + frame.getClassName() + "." + frame.getMethodName());
            }
        }
    }
}
