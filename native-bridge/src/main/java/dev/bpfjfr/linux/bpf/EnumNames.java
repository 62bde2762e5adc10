package dev.bpfjfr.linux.bpf;

/** The names of one of the kernel's enums. */
final class EnumNames {
    private final String[] names;

    /** @param spaced the names, separated by spaces, in the order of their values from 0 */
    EnumNames(String spaced) {
        names = spaced.split(" ", -1);
    }

    /** The name of a value, or the number as text if this code does not know it. */
    String of(int number) {
        return number >= 0 && number < names.length ? names[number] : Integer.toString(number);
    }
}
