package jdk.internal.vm.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** A stand-in to compile Samples against, as the JDK does not export its own. */
@Retention(RetentionPolicy.RUNTIME)
public @interface IntrinsicCandidate {}
