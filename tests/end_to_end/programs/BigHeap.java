// Builds a heap of about as many objects as its argument says, prints "ready", and waits for its
// stdin to close. Half are in a hash map with string keys; the rest are a tree with random cross
// links, so that the dominators are not trivial and references go all over the heap.
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

public class BigHeap {
    static final class Node { Node left; Node right; Node friend; int number; }

    static final Map<String, long[]> MAP = new HashMap<>();
    static Node tree;

    static void build(int objects) {
        // An entry is four objects: itself, its key, the key's bytes, and its value.
        for (int i = 0; i < objects / 8; i++) MAP.put("key " + i, new long[] {i, -i});
        Node[] nodes = new Node[objects / 2];
        for (int i = 0; i < nodes.length; i++) nodes[i] = new Node();
        Random random = new Random(1);
        for (int i = 0; i < nodes.length; i++) {
            nodes[i].number = i;
            if (2 * i + 1 < nodes.length) nodes[i].left = nodes[2 * i + 1];
            if (2 * i + 2 < nodes.length) nodes[i].right = nodes[2 * i + 2];
            nodes[i].friend = nodes[random.nextInt(nodes.length)];
        }
        tree = nodes[0];
    }

    public static void main(String[] args) throws IOException {
        build(Integer.parseInt(args[0]));
        System.gc();
        System.out.println("ready");
        while (System.in.read() >= 0) { }
    }
}
