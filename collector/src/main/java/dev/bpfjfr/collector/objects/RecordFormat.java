package dev.bpfjfr.collector.objects;

import dev.bpfjfr.collector.objects.MapSettings.Role;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.libbpf.BpfMap;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Names;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The records of one ring or perf buffer: their layout, and which of their members tell when and who. */
record RecordFormat(Layout layout, Map<Role, Field> roles) {
    private static final Field HEX =
            new Field("data", "Data", "The record's bytes, in hexadecimal", 0, new Shape.Opaque(), Unit.NONE);

    static RecordFormat of(ObjectSettings object, BpfMap map, RecordTypes types) throws BpfException {
        MapSettings options = object.map(map.name());
        String action =
                "read records from map '" + map.name() + "' of " + object.path().getFileName();
        try {
            List<Field> fields = withJavaStack(fields(map.name(), options, types, action));
            Map<Role, Field> roles = roles(options, fields, action);
            Layout layout = new Layout(
                    Names.type("bpf", object.name(), map.name()),
                    object.name() + " " + map.name(),
                    "A record from map " + map.name() + " of the BPF object "
                            + object.path().getFileName(),
                    List.of("BPF", "Objects", object.name()),
                    roles.containsKey(Role.THREAD) || map.type() == BpfMap.PERF_EVENT_ARRAY,
                    fields);
            return new RecordFormat(layout, roles);
        } catch (IllegalArgumentException e) {
            throw new BpfException(
                    action, "its struct cannot become an event, as " + e.getMessage(), "Change the struct.");
        }
    }

    /** The members that stand for Java stacks. */
    List<Field> stacks() {
        return layout.fields().stream().filter(RecordFormat::isStack).toList();
    }

    private static boolean isStack(Field field) {
        return field.shape() instanceof Shape.JavaStack;
    }

    /** The first member that stands for a stack gets the name that other events have for it, unless another has that. */
    private static List<Field> withJavaStack(List<Field> members) {
        List<Field> fields = new ArrayList<>(members);
        if (members.stream().noneMatch(field -> field.name().equals(CommonFields.JAVA_STACK.name()))) {
            members.stream()
                    .filter(RecordFormat::isStack)
                    .findFirst()
                    .ifPresent(stack -> fields.set(
                            members.indexOf(stack), CommonFields.COPIED_JAVA_STACK.atBit(stack.bitOffset())));
        }
        return fields;
    }

    private static List<Field> fields(String map, MapSettings options, RecordTypes types, String action)
            throws BpfException {
        String named = options.type();
        List<String> candidates = named != null
                ? List.of(named)
                : Stream.of(map, map.replaceFirst("(?<=.)s$", "")).distinct().toList();
        List<Field> fields = types.fields(candidates);
        if (fields != null) {
            return fields;
        } else if (named == null) {
            return List.of(HEX);
        }
        throw new BpfException(
                action,
                "the object's BTF has no struct '" + named + "'",
                Spelling.didYouMean(named, types.names()) + "Compile with -g and a global 'const struct " + named
                        + " *unused;', or name its header with types=.");
    }

    private static Map<Role, Field> roles(MapSettings options, List<Field> fields, String action) throws BpfException {
        Map<String, Field> integers = new LinkedHashMap<>();
        for (Field field : fields) {
            if (field.shape() instanceof Shape.Int && field.shape().bits() <= Long.SIZE) {
                integers.put(field.name(), field);
            }
        }
        Map<Role, Field> roles = new EnumMap<>(Role.class);
        for (Role role : Role.values()) {
            String named = options.members().get(role);
            Field field = named == null ? null : integers.get(Names.field(named));
            if (field != null) {
                roles.put(role, field);
            } else if (named != null) {
                throw new BpfException(
                        action,
                        "its records have no integer member '" + named + "' for " + role.key() + "=",
                        Spelling.choose(named, integers.keySet(), "Name their struct with type=."));
            }
        }
        // A member that the user gave one role does not take another by its name.
        for (Role role : Role.values()) {
            Field field = integers.get(role.defaultMember());
            if (field != null && !roles.containsValue(field)) {
                roles.putIfAbsent(role, field);
            }
        }
        return roles;
    }
}
