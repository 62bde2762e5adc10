package dev.bpfjfr.agent.objects;

import dev.bpfjfr.agent.ctypes.BtfShapes;
import dev.bpfjfr.agent.options.MapOptions;
import dev.bpfjfr.agent.options.MapOptions.Role;
import dev.bpfjfr.agent.options.ObjectOptions;
import dev.bpfjfr.layout.Field;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Names;
import dev.bpfjfr.layout.Shape;
import dev.bpfjfr.layout.Unit;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.libbpf.BpfMap;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The records of one ring or perf buffer: their layout, and which of their members tell when and who. */
record RecordFormat(Layout layout, Map<Role, Field> roles) {
    private static final Field HEX =
            new Field("data", "Data", "The record's bytes, in hexadecimal", 0, new Shape.Opaque(), Unit.NONE);

    static RecordFormat of(ObjectOptions object, BpfMap map, @Nullable Btf btf) throws BpfException {
        MapOptions options = object.map(map.name());
        String action =
                "read records from map '" + map.name() + "' of " + object.path().getFileName();
        try {
            List<Field> fields = fields(map.name(), options, btf, action);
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

    private static List<Field> fields(String map, MapOptions options, @Nullable Btf btf, String action)
            throws BpfException {
        String named = options.type();
        BtfShapes shapes = btf == null ? null : new BtfShapes(btf);
        for (String candidate : named != null ? List.of(named) : List.of(map, map.replaceFirst("s$", ""))) {
            OptionalInt struct =
                    shapes == null || candidate.isEmpty() ? OptionalInt.empty() : shapes.findStruct(candidate);
            if (shapes != null && struct.isPresent()) {
                return shapes.fields(struct.getAsInt());
            }
        }
        if (named == null) {
            return List.of(HEX);
        } else if (shapes == null) {
            throw new BpfException(action, "the object has no BTF to describe '" + named + "'", "Compile it with -g.");
        }
        throw new BpfException(
                action,
                "the object's BTF has no struct '" + named + "'",
                Spelling.didYouMean(named, shapes.structNames())
                        + "clang keeps a struct only if a global mentions it: add 'const struct " + named
                        + " *unused;'.");
    }

    private static Map<Role, Field> roles(MapOptions options, List<Field> fields, String action) throws BpfException {
        Map<String, Field> integers = new LinkedHashMap<>();
        for (Field field : fields) {
            if (field.shape() instanceof Shape.Int && field.shape().bits() <= Long.SIZE) {
                integers.put(field.name(), field);
            }
        }
        Map<Role, Field> roles = new EnumMap<>(Role.class);
        for (Role role : Role.values()) {
            String named = options.member(role);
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
