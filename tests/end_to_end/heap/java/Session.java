package com.example;

import java.util.ArrayList;
import java.util.List;

/**
 * Leaks every tenth session through a listener. Before that it fills a cache that is larger than
 * the leak, and it may collect now and then. The three properties say how much of each.
 */
public final class Session {
    static final List<long[]> CACHE = new ArrayList<>();
    static final List<Runnable> LISTENERS = new ArrayList<>();
    static Session current;

    final byte[] buffer = new byte[2000];

    public static void main(String[] args) {
        for (int i = Integer.getInteger("cached"); i > 0; i--) CACHE.add(new long[10_000]);
        int period = Integer.getInteger("period");
        for (int i = 0, sessions = Integer.getInteger("sessions"); i < sessions; i++) {
            Session session = new Session();
            current = session;
            if (i % 10 == 0) LISTENERS.add(() -> session.buffer[0]++);
            if (i % period == period - 1) System.gc();
        }
    }
}
