package dev.bpfjfr.linux;

import java.util.List;
import java.util.stream.Collectors;

/** A failure that the user can act on. The message says what failed, why, and what to do about it. */
public final class BpfException extends Exception {
    private final String action;
    private final String cause;
    private final String remedy;
    private final int errno;

    /**
     * @param action completes "Cannot ..."
     * @param cause a clause without a full stop
     * @param remedy one or more sentences
     */
    public BpfException(String action, String cause, String remedy) {
        this(action, cause, remedy, 0);
    }

    public BpfException(String action, String call, Errno errno, String remedy) {
        this(action, call + " gave " + errno, remedy, errno.number());
    }

    private BpfException(String action, String cause, String remedy, int errno) {
        super("Cannot " + action + ": " + cause + ". " + remedy);
        this.action = action;
        this.cause = cause;
        this.remedy = remedy;
        this.errno = errno;
    }

    /** Several failures as one message, a line each. */
    public static BpfException of(List<BpfException> failures) {
        BpfException first = failures.get(0);
        String others = failures.stream()
                .skip(1)
                .map(failure -> "\n    " + failure.getMessage())
                .collect(Collectors.joining());
        return new BpfException(first.action, first.cause, first.remedy + others, first.errno);
    }

    /** The same failure, told by a caller that knows better what was being done. */
    public BpfException whileTrying(String action) {
        return new BpfException(action, cause, remedy, errno);
    }

    /** Number 0 if no call failed. */
    public Errno errno() {
        return new Errno(errno);
    }

    public boolean is(Errno other) {
        return errno == other.number();
    }
}
