package dev.bpfjfr.collector.objects;

import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.protocol.stacks.StackMode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What the user asked for one {@code load=}.
 *
 * @param name the object's part of its event types' names, not yet made legal
 * @param attachments for some programs, the probes that replace the one in their section's name
 * @param types files that define record structs which the object's BTF lacks
 * @param cflagsDirectory what paths in {@code cflags} are relative to
 */
public record ObjectSettings(
        Path path,
        String name,
        Map<String, MapSettings> maps,
        Map<String, String> variables,
        Map<String, List<Probe>> attachments,
        List<String> skipped,
        List<Path> types,
        List<String> cflags,
        Path cflagsDirectory,
        StackMode stacks) {
    public MapSettings map(String map) {
        return maps.getOrDefault(map, MapSettings.DEFAULT);
    }
}
