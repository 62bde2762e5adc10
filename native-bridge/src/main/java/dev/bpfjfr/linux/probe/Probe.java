package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;

/** A place to attach a program to, or with {@code *} in its target a pattern for several. */
public record Probe(Provider provider, String target) {
    /** Limited because each probe takes file descriptors, and detaching it waits for an RCU grace period. */
    public static final int MAX_MATCHES = 100;

    public boolean isPattern() {
        return new Glob(target).hasWildcard();
    }

    /** The probes that match this pattern, or this probe itself if it is not a pattern. */
    public List<Probe> expand(Tracee tracee) throws BpfException {
        if (!isPattern()) {
            return List.of(this);
        }
        List<String> matches = provider.list(new Glob(target), tracee);
        if (matches.isEmpty()) {
            throw new BpfException("use " + this, "nothing matches", "The 'list' command shows what is available.");
        } else if (matches.size() > MAX_MATCHES) {
            throw new BpfException(
                    "use " + this,
                    "it matches " + matches.size() + " probes, and the limit is " + MAX_MATCHES,
                    "Narrow the pattern; the 'list' command shows what it matches.");
        }
        return matches.stream().map(match -> new Probe(provider, match)).toList();
    }

    /** Prepares a program that is not yet loaded, and gives it a type if its section did not. */
    public void prepare(BpfProgram program, Tracee tracee) throws BpfException {
        int type = provider.context().programType;
        if (program.type() == 0) {
            program.setType(type);
        } else if (program.type() != type) {
            throw new BpfException(
                    action(program),
                    "it was compiled for SEC(\"" + program.section() + "\"), whose context is different",
                    "Choose a probe of the section's kind.");
        }
        try {
            provider.prepare(program, target, tracee);
        } catch (BpfException e) {
            throw e.whileTrying(action(program));
        }
    }

    /** Closing {@code owner} detaches the program, and so does the end of the process. */
    public void attach(BpfProgram program, Scope scope, Resources owner) throws BpfException {
        try {
            provider.attach(program, target, scope, owner);
        } catch (BpfException e) {
            throw e.whileTrying(action(program));
        }
    }

    private String action(BpfProgram program) {
        return "attach program '" + program.name() + "' to " + this;
    }

    @Override
    public String toString() {
        return provider.kind() + ":" + target;
    }
}
