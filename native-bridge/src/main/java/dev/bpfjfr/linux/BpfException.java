package dev.bpfjfr.linux;

import java.util.ArrayList;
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

    public interface Attempt<T> {
        void tryOn(T item) throws BpfException;
    }

    /** Tries every item even if some fail, then throws one exception whose message lists all the failures. */
    public static <T> void tryAll(List<T> items, Attempt<T> attempt) throws BpfException {
        List<BpfException> failures = new ArrayList<>();
        for (T item : items) {
            try {
                attempt.tryOn(item);
            } catch (BpfException e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw join(failures);
        }
    }

    private static BpfException join(List<BpfException> failures) {
        BpfException first = failures.get(0);
        String others = failures.stream()
                .skip(1)
                .map(failure -> "\n    " + failure.getMessage())
                .collect(Collectors.joining());
        return new BpfException(first.action, first.cause, first.remedy + others, first.errno);
    }

    /** The same failure with a new action, for a caller that can describe the operation better. */
    public BpfException whileTrying(String action) {
        return new BpfException(action, cause, remedy, errno);
    }

    /** The message without the action: only the cause and the remedy. */
    public String problem() {
        return cause + ". " + remedy;
    }

    /** The errno of the failed call, or number 0 if the failure did not come from a call. */
    public Errno errno() {
        return new Errno(errno);
    }

    public boolean is(Errno other) {
        return errno == other.number();
    }
}
