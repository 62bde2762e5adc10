package dev.bpfjfr.jmc.rules;

import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.IUnit;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;
import org.openjdk.jmc.common.util.TypedPreference;

/**
 * A threshold that the user can change in JMC's preferences.
 *
 * @param unit in which the rule wants it
 */
record Limit(TypedPreference<IQuantity> preference, IUnit unit) {
    /** Its value is in nanoseconds. */
    static Limit millis(String id, String name, String description, long millis) {
        return of(id, name, description, UnitLookup.MILLISECOND.quantity(millis), UnitLookup.NANOSECOND);
    }

    /** Its value is a share of 1. */
    static Limit percent(String id, String name, String description, long percent) {
        return of(id, name, description, UnitLookup.PERCENT.quantity(percent), UnitLookup.PERCENT_UNITY);
    }

    static Limit number(String id, String name, String description, long number) {
        return of(id, name, description, UnitLookup.NUMBER_UNITY.quantity(number), UnitLookup.NUMBER_UNITY);
    }

    private static Limit of(String id, String name, String description, IQuantity initial, IUnit unit) {
        return new Limit(new TypedPreference<>("bpfjfr." + id, name, description, initial.getType(), initial), unit);
    }

    /** Above 0, so that it can divide. */
    double in(IPreferenceValueProvider preferences) {
        return Math.max(
                Double.MIN_NORMAL, preferences.getPreferenceValue(preference).doubleValueIn(unit));
    }
}
