package dev.bpfjfr.linux.bpf;

/** The names of one of the kernel's enums. */
final class EnumNames {
    private final String[] names;

    /** @param spaced in the order of their numbers, from 0 */
    EnumNames(String spaced) {
        names = spaced.split(" ", -1);
    }

    /** The number itself, if it is newer than this code. */
    String of(int number) {
        return number >= 0 && number < names.length ? names[number] : Integer.toString(number);
    }
}
