package dev.bpfjfr.linux;

import java.util.function.Predicate;

/** A name in which {@code *} stands for any characters. */
public record Glob(String text) implements Predicate<String> {
    public boolean hasWildcard() {
        return text.contains("*");
    }

    @Override
    public boolean test(String name) {
        int star = text.indexOf('*');
        if (star < 0 || !name.regionMatches(0, text, 0, star)) {
            return name.equals(text);
        }
        int position = star;
        for (int next = text.indexOf('*', star + 1); next >= 0; star = next, next = text.indexOf('*', star + 1)) {
            int found = name.indexOf(text.substring(star + 1, next), position);
            if (found < 0) {
                return false;
            }
            position = found + next - star - 1;
        }
        return name.substring(position).endsWith(text.substring(star + 1));
    }
}
