package dev.bpfjfr.analysis;

/** A recording cannot be read, or lacks what was asked for. The message says what to do. */
public final class RecordingException extends Exception {
    public RecordingException(String message) {
        super(message);
    }
}
