package dev.bpfjfr.services.spring;

/** An answer's body, which says where the time went by the application's own clock. */
final class Truth {
    private Truth() {}

    static String of(String name, long nanos) {
        return name + "Nanos=" + nanos + "\n";
    }
}
