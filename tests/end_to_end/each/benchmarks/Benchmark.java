package org.openjdk.jmh.annotations;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Has the name by which JMH marks a benchmark. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Benchmark {}
