package dev.bpfjfr.linux.bpf;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A map that a program uses. The name has at most 15 characters. */
public record MapInfo(int id, String name, String type, long maxEntries) {
    private static final int INFO_SIZE = 40;
    private static final EnumNames TYPES =
            new EnumNames("unspec hash array prog_array perf_event_array percpu_hash percpu_array stack_trace"
                    + " cgroup_array lru_hash lru_percpu_hash lpm_trie array_of_maps hash_of_maps devmap sockmap cpumap xskmap"
                    + " sockhash cgroup_storage reuseport_sockarray percpu_cgroup_storage queue stack sk_storage devmap_hash"
                    + " struct_ops ringbuf inode_storage task_storage bloom_filter user_ringbuf cgrp_storage arena");

    /** Null if the program is gone. */
    public static @Nullable List<MapInfo> ofProgram(int programId) throws BpfException {
        try (Fd program = HostPrograms.open(programId)) {
            if (program == null) {
                return null;
            }
            List<MapInfo> maps = new ArrayList<>();
            for (int id : ProgramInfoReader.mapIds(program)) {
                maps.add(read(id));
            }
            return maps;
        }
    }

    private static MapInfo read(int id) throws BpfException {
        try (Fd map = HostObjects.open(BpfCommand.MAP_GET_FD_BY_ID, id, "a BPF map");
                NativeMemory buffer = NativeMemory.zeroed(INFO_SIZE)) {
            ByteBuffer info = HostObjects.describe(requireNonNull(map, "the program holds it"), buffer, "a BPF map");
            return new MapInfo(
                    id, CStrings.read(info, 24, 16), TYPES.of(info.getInt(0)), Integer.toUnsignedLong(info.getInt(16)));
        }
    }
}
