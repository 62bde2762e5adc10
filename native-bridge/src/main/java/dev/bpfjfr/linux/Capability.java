package dev.bpfjfr.linux;

import java.util.Map;
import java.util.StringJoiner;

/** The capabilities that tracing needs. They are only read to explain a refusal, never to predict one. */
public enum Capability {
    CAP_SYS_ADMIN(21),
    CAP_PERFMON(38),
    CAP_BPF(39);

    private static final String INITIAL_USER_NAMESPACE = "user:[4026531837]";

    private final int bit;

    Capability(int bit) {
        this.bit = bit;
    }

    public boolean isHeld() {
        long effective = Long.parseUnsignedLong(ownStatus().getOrDefault("CapEff", "0"), 16);
        return (effective & (1L << bit | 1L << CAP_SYS_ADMIN.bit)) != 0 && !inUserNamespace();
    }

    static String remedy(Capability... needed) {
        if (inUserNamespace()) {
            return "Capabilities inside a user namespace do not count: run as the host's root.";
        }
        StringJoiner missing = new StringJoiner(" and ");
        for (Capability capability : needed) {
            if (!capability.isHeld()) {
                missing.add(capability.name());
            }
        }
        if (missing.length() > 0) {
            return "Run as root, or grant " + missing + ".";
        } else if (KernelVersion.current() < KernelVersion.of(5, 11, 0)) {
            return "Before Linux 5.11, BPF maps count against 'ulimit -l': raise it, or grant CAP_SYS_RESOURCE. "
                    + policyRemedy();
        }
        return policyRemedy();
    }

    private static String policyRemedy() {
        if ("2".equals(ownStatus().get("Seccomp"))) {
            return "A seccomp filter is active: let it pass bpf and perf_event_open.";
        } else if (!CAP_SYS_ADMIN.isHeld()) {
            return "This kernel wants more than the usual capabilities: grant CAP_SYS_ADMIN, or lower"
                    + " kernel.perf_event_paranoid to 2.";
        }
        return "The process has the capabilities, so the kernel's own policy refuses this: check lockdown, SELinux"
                + " and AppArmor.";
    }

    private static Map<String, String> ownStatus() {
        return KernelFiles.fields("/proc/self/status");
    }

    private static boolean inUserNamespace() {
        String namespace = KernelFiles.link("/proc/self/ns/user");
        return namespace != null && !namespace.equals(INITIAL_USER_NAMESPACE);
    }
}
