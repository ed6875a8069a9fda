package java.lang;

/** A stand-in to compile the probes against: the real class, with the fields that the agent adds. */
public final class Thread {
  /** Where the next word goes, from the probes' origin. */
  long startrailCursor;
  /** The end of the window; 0 if there is none yet, and negative while the thread is muted. */
  long startrailLimit;
  /** Where its table of counters is, from their origin. */
  long startrailCounters;
  /** How often the probes had paused when its window was opened. */
  long startrailPauses;
  /** Where its probes may store values and locks; 0 until it has recorded some. */
  long startrailStage;
  /** Holds a monitor while a probe reads its address. */
  Object startrailMonitor;
  /** Where they store the words of the object graph; 0 until it has some. */
  long startrailGraph;
  /** These two are from before an opaque method muted the thread. */
  long startrailSavedCursor;

  long startrailSavedCounters;

  private Thread() {}

  /** The agent makes this currentThread on a JDK without virtual threads. */
  static native Thread currentCarrierThread();
}
