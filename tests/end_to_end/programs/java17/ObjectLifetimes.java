// A tracer must not keep an object alive through a spare local, a tag or a buffer, and must report one death
// for each object, after any finalizer has resurrected it. Heap dumps must not change what is reachable.
import java.lang.ref.*;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;

public class ObjectLifetimes {
    static volatile Object revived;

    static class Item { Object other; }
    @SuppressWarnings("serial") static class Dropped extends RuntimeException { }
    static class Phoenix {
        @SuppressWarnings({"deprecation", "removal"}) @Override protected void finalize() { revived = this; }
    }

    static void collect(String label, BooleanSupplier done) throws InterruptedException {
        for (int i = 0; i < 30 && !done.getAsBoolean(); i++) { System.gc(); Thread.sleep(10); }
        System.out.println(label + " " + done.getAsBoolean());
    }

    static WeakReference<Object> thrownAndCaught() {
        try { throw new Dropped(); } catch (Dropped e) { return new WeakReference<>(e); }
    }

    static WeakReference<Object> locked() {
        Item item = new Item();
        synchronized (item) { return new WeakReference<>(item); }
    }

    static WeakReference<Object> finishedThread() throws InterruptedException {
        Thread t = new Thread(() -> new Item());
        t.start();
        t.join();
        return new WeakReference<>(t);
    }

    public static void main(String[] args) throws Exception {
        WeakReference<Object> fresh = new WeakReference<>(new Item());
        collect("last object made in a running frame died", () -> fresh.refersTo(null));

        Item holder = new Item();
        holder.other = new int[10];
        WeakReference<Object> stored = new WeakReference<>(holder.other);
        holder.other = null;
        collect("overwritten field value died", () -> stored.refersTo(null));

        WeakReference<Object> thrown = thrownAndCaught(), lock = locked(), thread = finishedThread();
        collect("exception died", () -> thrown.refersTo(null));
        collect("monitor died", () -> lock.refersTo(null));
        collect("thread died", () -> thread.refersTo(null));

        PhantomReference<Object> phantom = new PhantomReference<>(new Phoenix(), new ReferenceQueue<>());
        collect("resurrected", () -> revived != null);
        System.out.println("phantom still set " + !phantom.refersTo(null));
        revived = null;
        collect("died for good", () -> phantom.refersTo(null));

        CountDownLatch cleaned = new CountDownLatch(1);
        Cleaner.create().register(new Item(), cleaned::countDown);
        collect("cleaned", () -> cleaned.getCount() == 0);
    }
}
