package dev.bpfjfr.analysis.reader;

import dev.bpfjfr.analysis.text.Formats;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IDisplayable;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.IUnit;
import org.openjdk.jmc.common.unit.UnitLookup;

/** Writes the value of an event's field that has a unit, as JMC shows it. */
public final class Quantities {
    private Quantities() {}

    public static String text(IQuantity quantity) {
        if (UnitLookup.TIMESPAN.equals(quantity.getType())) {
            return Formats.duration(quantity.doubleValueIn(UnitLookup.NANOSECOND));
        }
        return UnitLookup.NUMBER.equals(quantity.getType())
                ? quantity.numberValue().toString()
                : quantity.displayUsing(IDisplayable.AUTO).replace('\u00a0', ' ');
    }

    /**
     * @param unit as {@link Type.Member} has it
     * @param value a time is in nanoseconds
     */
    static String text(@Nullable String unit, Number value) {
        IUnit known = switch (String.valueOf(unit).split(" ", -1)[0]) {
            case "Timespan" -> UnitLookup.NANOSECOND;
            case "Timestamp" -> UnitLookup.EPOCH_NS;
            case "DataAmount" -> UnitLookup.BYTE;
            case "Percentage" -> UnitLookup.PERCENT_UNITY;
            case "MemoryAddress" -> UnitLookup.ADDRESS_UNITY;
            case "Frequency" -> UnitLookup.HERTZ;
            default -> UnitLookup.NUMBER_UNITY;
        };
        return text(known.quantity(value));
    }
}
