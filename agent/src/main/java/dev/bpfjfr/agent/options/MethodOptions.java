package dev.bpfjfr.agent.options;

import dev.bpfjfr.linux.Glob;

/** One {@code method=}, with the options that follow it. */
public final class MethodOptions extends TimedOptions {
    private static final String NAME = "[\\p{javaJavaIdentifierPart}*]+";

    private final Glob type;
    private final Glob method;

    MethodOptions(Option option) throws OptionException {
        String[] parts = option.asText().split("#", -1);
        if (parts.length != 2 || !parts[0].replace('.', '_').matches(NAME) || !parts[1].matches(NAME)) {
            throw option.bad("that is not a method. Write it like com.acme.Api#handle or com.acme.*#get*, with no"
                    + " parameters, and $ before a nested class.");
        }
        type = new Glob(parts[0]);
        method = new Glob(parts[1]);
    }

    @Override
    void apply(String word, Option option) throws OptionException {
        if (word.equals("scope")) {
            throw option.bad("a method is only ever called in this JVM. Use it after a probe=.");
        }
        super.apply(word, option);
    }

    public Glob type() {
        return type;
    }

    public Glob method() {
        return method;
    }

    @Override
    public String toString() {
        return type.text() + "#" + method.text();
    }
}
