package dev.bpfjfr.collector.programs;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Finds the BPF function at an address and a time. The time matters, as the kernel reuses an unloaded program's memory. */
final class CodeIndex {
    /** A run that began before the unload can end after it, and its sample can be read later still. */
    private static final long RUNS_ON_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long KEEP_NANOS = TimeUnit.SECONDS.toNanos(5);

    record Place(Program program, FunctionCode function, int offset) {}

    private record Occupant(Program program, FunctionCode function, long address, int size) {}

    /** By page, so that a look-up need not care how ranges of different times overlap. */
    private static final int PAGE_SHIFT = 12;

    private final Map<Long, List<Occupant>> byPage = new HashMap<>();
    private final Map<Program, List<Occupant>> byProgram = new HashMap<>();
    private final Queue<Program> retired = new ArrayDeque<>();

    void add(Program program) {
        List<Occupant> occupants = new ArrayList<>();
        for (FunctionCode function : program.functions) {
            if (function.address() != null && function.size() != null) {
                occupants.add(new Occupant(program, function, function.address(), function.size()));
            }
        }
        if (!occupants.isEmpty() && byProgram.putIfAbsent(program, occupants) == null) {
            occupants.forEach(occupant -> pages(occupant)
                    .forEach(page -> byPage.computeIfAbsent(page, first -> new ArrayList<>())
                            .add(occupant)));
        }
    }

    void retire(Program program, long time) {
        retired.add(program);
        while (time - retired.element().unloadedAt > KEEP_NANOS) {
            for (Occupant occupant :
                    Objects.requireNonNullElse(byProgram.remove(retired.remove()), List.<Occupant>of())) {
                pages(occupant)
                        .forEach(page -> byPage.computeIfPresent(
                                page, (key, list) -> list.remove(occupant) && list.isEmpty() ? null : list));
            }
        }
    }

    @Nullable
    Place find(long address, long time) {
        Occupant latest = null;
        for (Occupant occupant : byPage.getOrDefault(address >> PAGE_SHIFT, List.of())) {
            Program program = occupant.program;
            if (address >= occupant.address
                    && address - occupant.address < occupant.size
                    && program.loadedAt <= time
                    && time - RUNS_ON_NANOS < program.unloadedAt
                    && (latest == null || program.loadedAt > latest.program.loadedAt)) {
                latest = occupant;
            }
        }
        return latest == null ? null : new Place(latest.program, latest.function, (int) (address - latest.address));
    }

    private static LongStream pages(Occupant occupant) {
        return LongStream.rangeClosed(
                occupant.address >> PAGE_SHIFT, (occupant.address + occupant.size - 1) >> PAGE_SHIFT);
    }
}
