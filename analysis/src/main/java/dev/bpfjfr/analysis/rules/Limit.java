package dev.bpfjfr.analysis.rules;

/**
 * A threshold of a rule, which the user can change in JMC's preferences.
 *
 * @param initial in the unit
 */
public record Limit(String id, String name, String description, Unit unit, long initial) {
    public enum Unit {
        MILLISECONDS,
        PERCENT,
        NUMBER
    }

    /** The limits that are in force. A value is in nanoseconds, a share of 1, or a plain number. */
    public interface Values {
        Values DEFAULT = limit -> switch (limit.unit) {
            case MILLISECONDS -> limit.initial * 1e6;
            case PERCENT -> limit.initial / 100.0;
            case NUMBER -> (double) limit.initial;
        };

        double of(Limit limit);
    }

    static Limit millis(String id, String name, String description, long millis) {
        return new Limit(Rule.PREFIX + id, name, description, Unit.MILLISECONDS, millis);
    }

    static Limit percent(String id, String name, String description, long percent) {
        return new Limit(Rule.PREFIX + id, name, description, Unit.PERCENT, percent);
    }

    static Limit number(String id, String name, String description, long number) {
        return new Limit(Rule.PREFIX + id, name, description, Unit.NUMBER, number);
    }

    /** Above 0, so that it can divide. */
    double in(Values values) {
        return Math.max(Double.MIN_NORMAL, values.of(this));
    }
}
