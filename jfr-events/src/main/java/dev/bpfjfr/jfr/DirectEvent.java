package dev.bpfjfr.jfr;

import jdk.jfr.StackTrace;

/** The base of generated types whose events are committed by the thread that they are about. */
@StackTrace(true)
abstract class DirectEvent extends ThreadEvent {}
