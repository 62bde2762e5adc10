package dev.bpfjfr.it.apps;

/** An application that needs nothing but {@code java.base}, and no permission. */
public final class Hello {
    private Hello() {}

    public static void main(String[] arguments) {
        System.out.println("hello");
    }
}
