package dev.bpfjfr.analysis.model;

/** Why the JVM had stopped its Java threads, or was stopping them. */
public enum PauseKind {
    GC("jdk.GCPhasePause"),
    REACHING_SAFEPOINT("jdk.SafepointBegin"),
    VM_OPERATION("jdk.ExecuteVMOperation");

    private final String type;

    PauseKind(String type) {
        this.type = type;
    }

    /** Of its events. */
    public String type() {
        return type;
    }
}
